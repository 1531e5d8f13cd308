import { setTimeout } from "node:timers/promises";
import type { Params } from "../shared/domain/params.js";
import type { NodeReport } from "../shared/domain/records.js";
import type { Claim } from "../shared/domain/stages.js";
import { claimKey } from "../shared/queue/queue.js";
import { messageOf } from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";
import { periods } from "../shared/runtime/periods.js";
import type { Assignment, Broker } from "./broker.js";

/** A heartbeat lists no more running work than this. */
const MOST_LISTED = 512;
const SOLE_POLL_MS = 20;

/** The claims that a worker holds. One timer renews them all, with the node's heartbeat. */
export class Leases {
  /** Why the latest heartbeat failed, if it did. */
  failure: string | undefined;
  /** The heartbeats that have succeeded since one last failed. */
  beatsInRow = 0;
  private readonly held = new Map<string, Assignment & { controller: AbortController }>();
  private timer: NodeJS.Timeout | undefined;
  private beating: Promise<void> | undefined;
  private following: Promise<void> | undefined;
  private stopped = false;
  private takes = 0;

  constructor(
    private readonly broker: Broker,
    private readonly describeNode: () => Omit<NodeReport, "running">,
  ) {}

  async start(): Promise<void> {
    await this.beat();
    if (this.stopped) return;
    this.timer = setInterval(() => void this.beat(), periods(this.describeNode().lease_ms).beatMs);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearInterval(this.timer);
    await this.beating;
  }

  /** The signal aborts when the lease is lost, or the worker stops. */
  hold(assignment: Assignment): AbortSignal {
    const controller = new AbortController();
    this.held.set(claimKey(assignment.claim), { ...assignment, controller });
    return controller.signal;
  }

  drop(claim: Claim): void {
    this.held.delete(claimKey(claim));
  }

  abortAll(): void {
    for (const { controller } of this.held.values()) controller.abort();
  }

  /** `take` may open leases that are not held here yet. */
  async whileTaking(take: () => Promise<void>): Promise<void> {
    this.takes++;
    await take().finally(() => this.takes--);
  }

  /** Waits until the caller's claim is the only one for which this node's death would count as a crash. */
  async untilSole(signal: AbortSignal): Promise<void> {
    while (this.takes > 0 || this.held.size > 1) await setTimeout(SOLE_POLL_MS, undefined, { signal });
  }

  /** Resolves once a heartbeat that began after this call has ended. */
  beat(): Promise<void> {
    if (this.stopped) return Promise.resolve();
    if (this.beating) {
      this.following ??= this.beating.then(() => {
        this.following = undefined;
        return this.beat();
      });
      return this.following;
    }
    this.beating = this.send().finally(() => {
      this.beating = undefined;
    });
    return this.beating;
  }

  /** A heartbeat that cannot be sent stops nothing: only the database can say that a lease is lost. */
  private async send(): Promise<void> {
    const held = [...this.held.values()];
    const running = held.slice(0, MOST_LISTED).map(({ claim, record }) => ({
      stage: claim.stage,
      grid: record.grid,
      rec_id: claim.rec_id,
      params: "params" in record ? (record.params as Params) : undefined,
    }));
    try {
      const claims = held.map(({ claim }) => claim);
      for (const claim of await this.broker.heartbeat({ ...this.describeNode(), running }, claims)) {
        this.held.get(claimKey(claim))?.controller.abort();
      }
      this.failure = undefined;
      this.beatsInRow++;
    } catch (error) {
      if (this.failure === undefined) log.warn(`cannot send the heartbeat: ${messageOf(error)}`);
      this.failure = messageOf(error);
      this.beatsInRow = 0;
    }
  }
}
