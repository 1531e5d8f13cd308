import { serverTime } from "../../shared/db/server-time.js";
import type { Store } from "../../shared/db/store.js";
import { counted } from "../../shared/domain/counted.js";
import { Channel } from "../../shared/domain/records.js";
import { STAGES } from "../../shared/domain/stages.js";
import { sourceOf } from "../../shared/queue/channel.js";
import { releaseClaims } from "../../shared/queue/release.js";
import { unqueued } from "../../shared/queue/unqueued.js";
import { BY_MEND, type Finding, seenTwice } from "./finding.js";

const RUN_PATROL = `Keep "stargrid sniff patrol" running, or run it from cron. ${BY_MEND} patrols once.`;

/** No claim has been left for longer than a patrol would leave it. */
export async function checkClaims(store: Store): Promise<Finding[]> {
  const findings: Finding[] = [];
  const now = (await serverTime(store)).getTime();
  for (const stage of STAGES) {
    const source = sourceOf(store, stage);
    const claimed = { _ch001: Channel.Claimed };
    const bare = { "_ch001_claim.token": { $exists: false } };
    const expired = await source.countDocuments({
      ...claimed,
      "_ch001_claim.node": { $exists: true },
      $expr: { $lt: [{ $add: ["$_ch001_claim.at", { $multiply: [2, "$_ch001_claim.lease_ms"] }] }, "$$NOW"] },
    });
    const lost = await seenTwice(() => unqueued(store, stage, new Date(now - store.settings.leaseMs)));
    const report = (count: number, how: string, advice = RUN_PATROL, mend?: Finding["mend"]) => {
      const problem = `Records that are stuck in the ${stage} stage, ${how}: ${counted(count)}.`;
      if (count > 0) findings.push({ level: "fault", problem, advice, mend });
    };
    report(expired, "with a worker that has gone");
    report(lost.size, "claimed and not in the stream");
    report(
      await source.countDocuments({ ...claimed, ...bare }),
      "with _ch001: 1 and no claim",
      `${BY_MEND} makes them ready again.`,
      () => releaseClaims(store, stage, bare),
    );
  }
  const deleting = await store.grids.distinct("_id", { _is_enable: 0 });
  if (deleting.length > 0)
    findings.push({
      level: "note",
      problem: `Not yet wholly deleted: ${deleting.join(", ")}.`,
      advice: RUN_PATROL,
    });
  return findings;
}
