/*
 * A record's channel is the state of its next step. It is stored in MongoDB and nowhere else:
 *
 *   Ready ──claim──▶ Claimed: queued ──start──▶ running ──commit──▶ has an outcome ──publish──▶ Done or Failed
 *     ▲                        │                   │
 *     └────────release─────────┴───────────────────┘   (to Failed at its last crash)
 *
 * Claim and start each issue a fresh token, and every later update is conditional on it. So work may run twice,
 * but only one outcome is ever committed; and anyone may publish it, any number of times.
 */
import type { Document, IndexDescription } from "mongodb";
import { Channel, type ChannelRecord } from "../domain/channel.js";

/** A record fails at this many crashes. Its last try runs alone, so that no other record can be the cause. */
export const MAX_CRASHES = 4;

/** The paths of a channel's fields, and a filter for each of its states. */
export function channelNamed(state: string) {
  const claim = `${state}_claim`;
  const field = {
    state,
    count: `${state}_cnt`,
    crashes: `${state}_attempts`,
    after: `${state}_after`,
    failure: `${state}_failure`,
    progress: `${state}_progress`,
    reader: `${state}_reader`,
    claim,
    token: `${claim}.token`,
    at: `${claim}.at`,
    node: `${claim}.node`,
    startedAt: `${claim}.started_at`,
    leaseMs: `${claim}.lease_ms`,
    overdueAt: `${claim}.overdue_at`,
    outcome: `${claim}.outcome`,
    committedAt: `${claim}.committed_at`,
    publishError: `${claim}.publish_error`,
  };
  const claimed = { [state]: Channel.Claimed };
  const filters = {
    /** A record without the channel counts as ready. */
    ready: { [state]: { $in: [Channel.Ready, null] } },
    claimed,
    queued: { ...claimed, [field.node]: { $exists: false } },
    running: { ...claimed, [field.node]: { $exists: true } },
    done: { [state]: Channel.Done },
    failed: { [state]: Channel.Failed },
    open: { [state]: { $in: [Channel.Ready, null, Channel.Claimed] } },
    closed: { [state]: { $in: [Channel.Done, Channel.Failed] } },
    uncommitted: { [field.outcome]: { $exists: false } },
    /** Claimed by hand or by another program. */
    tokenless: { ...claimed, [field.token]: { $exists: false } },
    unpublishable: { ...claimed, [field.publishError]: { $exists: true } },
  };
  const is: Record<keyof typeof filters, Document> = filters;
  return { field, is };
}
export type NamedChannel = ReturnType<typeof channelNamed>;

/** The channel of stargrid's own queues. */
export const CHANNEL = channelNamed("_ch001");
export const { field: FIELD, is: IS } = CHANNEL;

/** Serves the sniffer, the patrol and the counts of `status`. */
export const CHANNEL_INDEX = { [FIELD.state]: 1, _is_enable: 1, grid: 1, order: 1 } as const;
export const PROGRESS_INDEX = { [`${FIELD.progress}.cpu_s`]: 1 } as const;
export const QUEUE_INDEXES: IndexDescription[] = [
  { key: CHANNEL_INDEX },
  { key: PROGRESS_INDEX, sparse: true },
  { key: { [`${FIELD.progress}.files.id`]: 1 }, sparse: true },
];

/** The channel of a new record. A record with no next step is done. */
export function newChannel<Id extends string | null>(nextRecipe: Id) {
  return { next_recipe: nextRecipe, _ch001: firstState(nextRecipe), _ch001_cnt: 0 };
}

export function firstState(nextRecipe: string | null) {
  return nextRecipe === null ? Channel.Done : Channel.Ready;
}

/** The channel of a final result. It stays ready, for a program outside stargrid to claim. */
export const FREE_CHANNEL = { next_recipe: null, _ch001: Channel.Ready, _ch001_cnt: 0 };

export const STEP_STATES = ["waiting", "queued", "running", "done", "failed"] as const;
export type StepState = (typeof STEP_STATES)[number];

/** From the value of `FIELD.state`, and whether a worker has started. */
export function stepState(state: number | null, isStarted: boolean): StepState {
  if (state === Channel.Claimed) return isStarted ? "running" : "queued";
  if (state === Channel.Done) return "done";
  return state === Channel.Failed ? "failed" : "waiting";
}

/** The projection that `stateOf` and `failureOf` need. */
export const STATE_FIELDS = { [FIELD.state]: 1, [FIELD.node]: 1, [FIELD.failure]: 1 } as const;

export const stateOf = (record: ChannelRecord) =>
  stepState(record._ch001, claimOf(record)?.node !== undefined);
export const claimOf = (record: ChannelRecord) => record._ch001_claim;
export const failureOf = (record: ChannelRecord) => record._ch001_failure;
/** What was kept of unfinished or failed work. */
export const progressOf = (record: ChannelRecord) => record._ch001_progress;
export const crashesOf = (record: ChannelRecord) => record._ch001_attempts ?? 0;

/** Matches a record only while its channel has made no move since it was read. */
export function unmoved({ _id, _ch001, _ch001_cnt }: ChannelRecord): Document {
  return { _id, _ch001, _ch001_cnt };
}
