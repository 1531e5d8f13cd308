import type {
  ChannelRecord,
  FileRef,
  NodeReport,
  Progress,
  Recipe,
  StoredOutcome,
} from "../shared/domain/records.js";
import type { Claim, StageName } from "../shared/domain/stages.js";
import type { Release } from "../shared/queue/release.js";
import type { Lessee } from "../shared/queue/start.js";
import type { StageServices } from "../stages/stage.js";

/** A record on which a worker holds a lease. */
export interface Assignment {
  claim: Claim;
  record: ChannelRecord;
}

/**
 * All that a worker asks of the pipeline. Each call is safe to repeat after a lost connection. A server grants only
 * what the call's claim covers, and throws `LostClaim` once that is lost.
 */
export interface Broker {
  /** Tells pipelines apart, so that a kept result goes back to its own. */
  readonly id: string;
  /** Reports the node and renews its leases. Returns the claims that are lost. */
  heartbeat(report: NodeReport, claims: Claim[]): Promise<Claim[]>;
  /** Says that a node has ended: this one, or one of this host that `died`. */
  leave(node: string, died?: boolean): Promise<void>;
  /** Starts up to `count` records, from the first stages first. With nothing to do it waits a while. */
  take(node: Lessee, stages: StageName[], count: number, signal: AbortSignal): Promise<Assignment[]>;
  /** Starts a record again, for a result whose lease was lost. */
  takeLate(node: Lessee, stage: StageName, recId: string): Promise<Assignment | undefined>;
  recipe(claim: Claim, id: string): Promise<Recipe>;
  /** The seconds within which most of a grid's latest records of a stage were done; 0 before the first. */
  usualWallS(claim: Claim, grid: string): Promise<number>;
  /** Throws unless the bytes match the file's length and hash. */
  download(claim: Claim, file: FileRef): AsyncIterable<Uint8Array>;
  upload(claim: Claim, name: string, content: Uint8Array): Promise<FileRef>;
  nearest(claim: Claim, ...query: Parameters<StageServices["nearest"]>): ReturnType<StageServices["nearest"]>;
  addPoints(claim: Claim, ...points: Parameters<StageServices["addPoints"]>): Promise<boolean>;
  /** These two return false if the claim is lost. */
  save(claim: Claim, progress: Progress): Promise<boolean>;
  commit(claim: Claim, outcome: StoredOutcome): Promise<boolean>;
  release(claim: Claim, how: Release): Promise<void>;
}
