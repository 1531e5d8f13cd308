import type { ChannelRecord, NodeReport, Recipe } from "../shared/domain/records.js";
import { crashesOf, MAX_CRASHES } from "../shared/queue/channel.js";
import { UnfitNode } from "../shared/runtime/errors.js";
import { memoryBytes } from "../shared/runtime/memory.js";
import type { Assignment } from "./broker.js";

/** The share of the memory that the programs may fill. */
const USABLE = 0.85;

export function usableMemoryMb(): number {
  return (USABLE * memoryBytes()) / 2 ** 20;
}

/** A last try runs alone, so that a record is never given up for a crash that another caused. */
export function isLastTry(record: ChannelRecord): boolean {
  return crashesOf(record) >= MAX_CRASHES - 1;
}

type RefusedWork = NodeReport["refused"][number];

/** What a node can take: by its memory, by what it has found it cannot run, and by its health. */
export class Capacity {
  private running = 0;
  private usedMb = 0;
  private alone = false;
  private refusals: (RefusedWork & { until: number; forNow: boolean })[] = [];
  private fault: { reason: string; until: number } | undefined;

  /** A refusal or a fault is reconsidered after `reconsiderMs`. */
  constructor(
    private readonly memoryMb: number,
    private readonly reconsiderMs: number,
  ) {}

  /** False while the node is out of service, or runs a record alone. */
  get open(): boolean {
    return !this.alone && this.outOfService === null;
  }

  get outOfService(): string | null {
    return this.fault && this.fault.until > performance.now() ? this.fault.reason : null;
  }

  get refused(): RefusedWork[] {
    this.refusals = this.refusals.filter(({ until }) => until > performance.now());
    return this.refusals.map(({ stage, grid, reason }) => ({ stage, grid, reason }));
  }

  /** Reserves room for a job, and returns the function that frees it; or undefined if the job does not fit just now. */
  admit(assignment: Assignment, recipe: Recipe): (() => void) | undefined {
    const needs = `One run needs about ${Math.round(recipe.memory_mb)} MB of memory`;
    if (recipe.memory_mb > this.memoryMb) {
      throw new UnfitNode(`${needs}, and the node has ${Math.round(this.memoryMb)} MB to give.`);
    }
    const alone = isLastTry(assignment.record);
    if (!this.open || (alone && this.running > 0)) return undefined;
    if (this.usedMb + recipe.memory_mb > this.memoryMb) {
      this.refuse(assignment, `${needs}, which running work is using.`, true);
      return undefined;
    }
    this.running++;
    this.usedMb += recipe.memory_mb;
    this.alone = alone;
    return () => {
      this.running--;
      this.usedMb -= recipe.memory_mb;
      this.alone = false;
      this.refusals = this.refusals.filter(({ forNow }) => !forNow);
    };
  }

  /** Returns whether this is news. A refusal `forNow` ends with the next job. */
  refuse({ claim: { stage }, record: { grid } }: Assignment, reason: string, forNow = false): boolean {
    if (this.refused.some((refusal) => refusal.stage === stage && refusal.grid === grid)) return false;
    this.refusals.push({ stage, grid, reason, forNow, until: performance.now() + this.reconsiderMs });
    return true;
  }

  leaveService(reason: string): void {
    this.fault = { reason, until: performance.now() + this.reconsiderMs };
  }
}
