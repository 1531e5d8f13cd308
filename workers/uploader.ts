import { buffer } from "node:stream/consumers";
import { LRUCache } from "lru-cache";
import type { FileRef } from "../shared/domain/records.js";
import type { Claim } from "../shared/domain/stages.js";
import { progressOf } from "../shared/queue/channel.js";
import type { Lessee } from "../shared/queue/start.js";
import { FailingRequest, isConnectionError, LostClaim, messageOf } from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";
import { periods } from "../shared/runtime/periods.js";
import { retryOnOutage } from "../shared/runtime/retry-on-outage.js";
import type { Checkpoint, OutputFile } from "../stages/stage.js";
import type { Broker } from "./broker.js";
import type { Leases } from "./leases.js";
import type { Outbox, PendingResult } from "./outbox.js";

const RECENT_BYTES = { maxSize: 32 * 2 ** 20, maxEntrySize: 2 ** 20 };
/** A request is given up once it has failed this often, during this many heartbeats in a row (one lease). */
const GIVE_UP = { failures: 3, beats: 6 };

const recordOf = ({ stage, rec_id }: Claim) => `${stage} ${rec_id}`;

/** Gets checkpoints and outcomes into the database, through outages and lost leases. */
export class Uploader {
  private readonly underWay = new Map<string, Promise<void>>();
  /** The last small uploads, by id: the next jobs want them as seeds, or for a spectrum. */
  private readonly recent = new LRUCache<string, Uint8Array>({
    ...RECENT_BYTES,
    max: 32,
    sizeCalculation: ({ length }) => length || 1,
  });

  constructor(
    private readonly broker: Broker,
    private readonly node: Lessee,
    private readonly leases: Leases,
    private readonly outbox: Outbox,
    private readonly stopping: AbortSignal,
  ) {}

  /** Waits out an outage, unless the worker is stopping. A request that fails while heartbeats pass is no outage. */
  retryOnOutage<T>(request: () => Promise<T>): Promise<T> {
    let failures = 0;
    let firstBeat = Infinity;
    const giveUpIfAlone = (cause: unknown): never => {
      const { beatsInRow } = this.leases;
      if (beatsInRow < firstBeat) [firstBeat, failures] = [beatsInRow, 0];
      if (++failures < GIVE_UP.failures || beatsInRow - firstBeat < GIVE_UP.beats) throw cause;
      if (!isConnectionError(cause)) throw cause;
      throw new FailingRequest(`The server is up, but keeps failing at a request: ${messageOf(cause)}`, {
        cause,
      });
    };
    const maxDelayMs = Math.min(60_000, periods(this.node.lease_ms).beatMs);
    return retryOnOutage(() => request().catch(giveUpIfAlone), this.stopping, maxDelayMs);
  }

  async read(claim: Claim, file: FileRef): Promise<Uint8Array> {
    return this.recent.get(file.id) ?? this.retryOnOutage(() => buffer(this.broker.download(claim, file)));
  }

  async save(claim: Claim, { data, cpu_s, files }: Checkpoint): Promise<FileRef[]> {
    const stored = await this.upload(claim, files);
    // A lost claim ends its job at the next heartbeat.
    if (!(await this.retryOnOutage(() => this.broker.save(claim, { data, cpu_s, files: stored }))))
      void this.leases.beat();
    return stored;
  }

  /** If this throws, the result stays in the outbox for the next start. */
  async deliver(pending: PendingResult): Promise<void> {
    // An outcome with no new files took no computing worth a write to disk.
    if (!pending.outcome.files.some((file) => "content" in file)) return this.send(pending);
    const delivery = this.outbox.keep(pending).then(async (name) => {
      await this.send(pending);
      await this.outbox.discard(name);
    });
    this.underWay.set(recordOf(pending.claim), delivery);
    await delivery.finally(() => this.underWay.delete(recordOf(pending.claim)));
  }

  /** After an outage a worker may be given a record whose result it is still trying to deliver. */
  deliveryFor(claim: Claim): Promise<void> | undefined {
    return this.underWay.get(recordOf(claim))?.catch(() => {});
  }

  /** Delivers what an earlier worker left on this disk. */
  async deliverLeft(otherHostsToo: boolean): Promise<void> {
    for await (const [name, pending] of this.outbox.left(otherHostsToo)) {
      try {
        await this.send(pending);
        await this.outbox.discard(name);
      } catch (error) {
        if (this.stopping.aborted || isConnectionError(error)) throw error;
        log.warn(`cannot deliver the kept result ${name}: ${messageOf(error)}`);
      }
    }
  }

  private async send(pending: PendingResult): Promise<void> {
    if (await this.commit(pending.claim, pending)) return;
    // A failure may have been recorded already, and its point made ready again on purpose.
    if (pending.outcome.failure) return;
    const late = await this.retryOnOutage(() =>
      this.broker.takeLate(this.node, pending.claim.stage, pending.claim.rec_id),
    );
    if (!late) return;
    this.leases.hold(late);
    try {
      // The files of our checkpoint are gone if another worker has replaced it since.
      const kept = new Set(progressOf(late.record)?.files.map(({ id }) => id));
      if (pending.outcome.files.every((file) => "content" in file || kept.has(file.id))) {
        await this.commit(late.claim, pending);
      } else {
        await this.retryOnOutage(() => this.broker.release(late.claim, {}));
      }
    } finally {
      this.leases.drop(late.claim);
    }
  }

  private async commit(claim: Claim, { recipe, node, outcome }: PendingResult): Promise<boolean> {
    try {
      const files = await this.upload(claim, outcome.files);
      return await this.retryOnOutage(() => this.broker.commit(claim, { ...outcome, recipe, node, files }));
    } catch (error) {
      if (error instanceof LostClaim) return false;
      throw error;
    }
  }

  private upload(claim: Claim, files: OutputFile[]): Promise<FileRef[]> {
    return Promise.all(
      files.map(async (file) => {
        if (!("content" in file)) return file;
        const stored = await this.retryOnOutage(() => this.broker.upload(claim, file.name, file.content));
        this.recent.set(stored.id, file.content);
        return stored;
      }),
    );
  }
}
