import type { Submitted } from "../grids/submit/change-schema.js";
import { pointChangesText, resultsText } from "../grids/submit/changes-text.js";
import { plural } from "../shared/domain/counted.js";
import { confirm, mayAsk, type YesFlag } from "./confirm.js";
import { shellWord } from "./status-text.js";

type Proposal = Pick<Submitted, "change" | "changes">;

export function changeLines(grid: string, { change, changes }: Proposal): string[] {
  const what = { new: "is a new grid", changed: "exists, and this replaces it", unchanged: "is unchanged" }[
    change
  ];
  const retired = resultsText(changes.retired);
  return [
    `"${grid}" ${what}. Points: ${pointChangesText(changes)}.`,
    ...changes.reasons.map((reason) => `  ${reason}`),
    ...(retired
      ? [`This retires ${retired}. Retired results stay stored; see "stargrid revisions ${shellWord(grid)}".`]
      : []),
  ];
}

/** Says what a submission will do and, on a terminal, asks before it retires finished results. */
export async function reviewChanges(grid: string, proposal: Proposal, flags: YesFlag): Promise<void> {
  console.error(changeLines(grid, proposal).join("\n"));
  if (resultsText(proposal.changes.retired) && mayAsk(flags)) await confirm(`Replace "${grid}"?`);
}

export function submittedLine(
  { grid, points, change, paused }: Submitted,
  done = `Submitted ${grid}`,
): string {
  const note = paused ? ` It is paused until "stargrid resume".` : "";
  return `${done} (${change}): ${plural(points, "point")}.${note}`;
}
