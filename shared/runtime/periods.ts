/** The periods of the protocol. All follow from the lease, so that one setting slows or quickens the whole. */
export function periods(leaseMs: number) {
  return {
    /** Between heartbeats, between patrols, and at most between tries at a server that is down. */
    beatMs: leaseMs / 6,
    /** Between looks for work when the notifier is silent. Also the time that a claim has to reach its stream. */
    pollMs: leaseMs / 12,
    /** How long a lease stays overdue before it is taken, so that after an outage its worker can renew first. */
    overdueMs: leaseMs / 3,
  };
}
