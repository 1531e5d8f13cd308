/*
 * A record's channel is the state of its next step, and MongoDB alone holds it:
 *
 *   Ready ──claim──▶ Claimed: queued ──start──▶ running ──commit──▶ has an outcome ──publish──▶ Done or Failed
 *     ▲                        │                   │
 *     └────────release─────────┴───────────────────┘   (to Failed once crashes have spent its attempts)
 *
 * Claim and start each issue a fresh token, and every later update is conditional on it. So work may run twice,
 * but only one outcome is ever committed; and anyone may publish it, any number of times.
 */
import type { Collection, Document } from "mongodb";
import type { Store } from "../db/store.js";
import { Channel, type ChannelRecord } from "../domain/records.js";
import { ROUTES, type StageName } from "../domain/stages.js";
import { groupBy } from "../runtime/batches.js";
import type { Hint } from "./streams.js";

export interface Claim extends Hint {
  stage: StageName;
}

/** Crashes that a record may cause. Its last attempt runs alone, so that it takes no other record with it. */
export const MAX_ATTEMPTS = 4;

/** A missing channel counts as ready. */
export const READY: Document = { $in: [Channel.Ready, null] };
export const QUEUED: Document = { _ch001: Channel.Claimed, "_ch001_claim.node": { $exists: false } };
export const UNCOMMITTED: Document = { "_ch001_claim.outcome": { $exists: false } };

export function sourceOf<T extends ChannelRecord = ChannelRecord>(
  store: Store,
  stage: StageName,
): Collection<T> {
  return store.db.collection<T>(ROUTES[stage].source);
}

/** Matches the records that still carry these tokens. Records that were claimed together share one. */
export function holding(hints: Hint[]): Document {
  const groups = [...groupBy(hints, ({ token }) => token)];
  return {
    $or: groups.map(([token, group]) => ({
      _id: { $in: group.map(({ rec_id }) => rec_id) },
      "_ch001_claim.token": token,
    })),
  };
}

export function hintOf(record: Pick<ChannelRecord, "_id" | "_ch001_claim">): Hint {
  return { rec_id: record._id, token: record._ch001_claim?.token ?? "" };
}

export function hintKey({ rec_id, token }: Hint): string {
  return `${token} ${rec_id}`;
}
