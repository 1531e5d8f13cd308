import type { Store } from "../../shared/db/store.js";
import { counted } from "../../shared/domain/counted.js";
import { STAGES } from "../../shared/domain/stages.js";
import { claimOf, FIELD, IS } from "../../shared/queue/channel.js";
import { discardUnpublishable, unqueued, unrenewedFor } from "../../shared/queue/recover.js";
import { releaseClaims } from "../../shared/queue/release.js";
import { serverTime } from "../../shared/queue/server-time.js";
import { BY_MEND, type Finding, seenTwice } from "./finding.js";

const RUN_PATROL = `Keep "stargrid sniff patrol" running, or run it from cron. ${BY_MEND} patrols once.`;

/** No claim has been left for longer than a patrol would leave it. */
export async function checkClaims(store: Store): Promise<Finding[]> {
  const findings: Finding[] = [];
  const now = (await serverTime(store)).getTime();
  for (const stage of STAGES) {
    const queue = store.queues[stage];
    const expired = await queue.collection.countDocuments({
      ...unrenewedFor(2),
      [FIELD.publishError]: { $exists: false },
    });
    const lost = await seenTwice(() => unqueued(queue, new Date(now - store.settings.leaseMs)));
    const report = (count: number, how: string, advice = RUN_PATROL, mend?: Finding["mend"]) => {
      const problem = `Records that are stuck in the ${stage} stage, ${how}: ${counted(count)}.`;
      if (count > 0) findings.push({ level: "fault", problem, advice, mend });
    };
    report(expired, "with a worker that has gone");
    report(lost.size, "claimed and not in the stream");
    report(
      await queue.collection.countDocuments(IS.tokenless),
      `with ${FIELD.state}: 1 and no claim`,
      `${BY_MEND} makes them ready again.`,
      () => releaseClaims(queue, IS.tokenless),
    );
    const unpublishable = await queue.collection
      .find(IS.unpublishable, { projection: { [FIELD.publishError]: 1 } })
      .toArray();
    report(
      unpublishable.length,
      `with a result that cannot be stored (${unpublishable[0] && claimOf(unpublishable[0])?.publish_error})`,
      `The patrol keeps trying. ${BY_MEND} drops these results and has them computed again.`,
      () => discardUnpublishable(queue),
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
