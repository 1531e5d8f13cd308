import type { Document } from "mongodb";
import type { Store } from "../db/store.js";
import { Channel } from "../domain/records.js";
import type { StageName } from "../domain/stages.js";
import { MAX_ATTEMPTS, sourceOf, UNCOMMITTED } from "./channel.js";

export interface Release {
  /** What went wrong, if the record is to spend an attempt. Without it the work goes back free. */
  crash?: string | undefined;
  backoffMs?: number | undefined;
}

/** Hands back the claimed records that match. One with an outcome is never handed back. */
export async function releaseClaims(
  store: Store,
  stage: StageName,
  condition: Document,
  { crash, backoffMs }: Release = {},
): Promise<number> {
  const attempts = { $add: [{ $ifNull: ["$_ch001_attempts", 0] }, 1] };
  const ifSpent = (then: unknown, otherwise: unknown) => ({
    $cond: [{ $gte: [attempts, MAX_ATTEMPTS] }, then, otherwise],
  });
  const failure = { kind: "crashed", reason: `Given up after ${MAX_ATTEMPTS} attempts. The last: ${crash}` };
  // A submission may have taken the next step away while the record was claimed.
  const free = { $cond: [{ $eq: ["$next_recipe", null] }, Channel.Done, Channel.Ready] };
  const state =
    crash === undefined
      ? { _ch001: free }
      : {
          _ch001: ifSpent(Channel.Failed, free),
          _ch001_cnt: { $add: ["$_ch001_cnt", ifSpent(1, 0)] },
          _ch001_attempts: attempts,
          _ch001_failure: ifSpent({ $literal: failure }, "$$REMOVE"),
        };
  const { modifiedCount } = await sourceOf(store, stage).updateMany(
    { ...condition, _ch001: Channel.Claimed, ...UNCOMMITTED },
    [
      {
        $set: {
          ...state,
          _ch001_claim: "$$REMOVE",
          _ch001_after: backoffMs ? { $add: ["$$NOW", backoffMs] } : "$$REMOVE",
        },
      },
    ],
  );
  if (modifiedCount > 0) store.streams.notifier.notify(`ready:${stage}`, "progress");
  return modifiedCount;
}
