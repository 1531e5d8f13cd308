import type { Document } from "mongodb";
import type { Store } from "../../shared/db/store.js";
import type { StageName } from "../../shared/domain/stages.js";
import { claimOf, FIELD, IS } from "../../shared/queue/channel.js";
import { serverTime } from "../../shared/queue/server-time.js";

/** A grid's unfinished records in one stage. */
export interface OpenWork {
  stage: StageName;
  any: boolean;
  hasReady: boolean;
  queued: number;
  /** How long the oldest queued record has been queued. */
  queuedMs: number;
  running: number;
  /** Running records whose lease has run out. */
  abandoned: number;
  /** Why a finished result cannot be stored. */
  publishError?: string | undefined;
}

const CLAIM = { _id: 0, [FIELD.node]: 1, [FIELD.at]: 1, [FIELD.leaseMs]: 1, [FIELD.publishError]: 1 };

export async function openWork(store: Store, stage: StageName, grid: string): Promise<OpenWork> {
  const { collection } = store.queues[stage];
  const own = { _is_enable: 1 as const, grid };
  const has = async (state: Document) =>
    (await collection.findOne({ ...state, ...own }, { projection: { _id: 1 } })) !== null;
  // One query, because a record that is released between two would be missed by both.
  const work = {
    stage,
    any: await has(IS.open),
    hasReady: false,
    queued: 0,
    queuedMs: 0,
    running: 0,
    abandoned: 0,
  };
  if (!work.any) return work;
  const [claims, now, hasReady] = await Promise.all([
    collection.find({ ...IS.claimed, ...own }, { projection: CLAIM }).toArray(),
    serverTime(store),
    has(IS.ready),
  ]);
  let publishError: string | undefined;
  for (const claim of claims.map(claimOf)) {
    const ageMs = Number(now) - Number(claim?.at ?? 0);
    publishError ??= claim?.publish_error;
    if (claim?.node === undefined) {
      work.queued++;
      work.queuedMs = Math.max(work.queuedMs, ageMs);
    } else {
      work.running++;
      if (ageMs > (claim.lease_ms ?? 0)) work.abandoned++;
    }
  }
  return { ...work, hasReady, publishError };
}
