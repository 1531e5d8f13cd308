import type { PointCheck } from "../analysis/leave-one-out.js";
import { median } from "../analysis/suspects.js";
import { counted } from "../shared/domain/counted.js";
import { formatParams, sortAxes } from "../shared/domain/params.js";

const percent = (fraction: number) => `${(100 * fraction).toFixed(2)}%`.padStart(10);

/** A row for each value that was left out, so that a coarse stretch of an axis stands out. */
export function describeValidation(points: PointCheck[]): string {
  const all = points.flatMap(({ params, errors }) => errors.map((error) => ({ ...error, params })));
  const rows = sortAxes(new Set(all.flatMap(({ axis }) => axis ?? []))).flatMap((axis) => {
    const along = all.filter((error) => error.axis === axis);
    const values = [...new Set(along.flatMap(({ params }) => params[axis] ?? []))].sort((a, b) => a - b);
    return values.map((value) => ({
      label: `${axis}=${value}`,
      group: along.filter(({ params }) => params[axis] === value),
    }));
  });
  rows.push({ label: "scattered", group: all.filter(({ axis }) => axis === null) });
  const table = rows
    .filter(({ group }) => group.length > 0)
    .map(({ label, group }) => {
      const worst = group.reduce((a, b) => (b.max > a.max ? b : a));
      const typical = median(group.map(({ rms }) => rms));
      const where = `${worst.max_at.toFixed(1)} Å, ${formatParams(worst.params)}`;
      return `${label.padEnd(14)}${counted(group.length).padStart(7)}${percent(typical)}${percent(worst.max)}  ${where}`;
    });
  const tested = points.filter(({ errors }) => errors.length > 0).length;
  const suspects = points.filter(({ suspect }) => suspect).map(({ params }) => `  ${formatParams(params)}`);
  return [
    `Errors in flux, leaving out ${counted(tested)} of ${counted(points.length)} spectra in turn (the others are corners).`,
    "That doubles the step: between the grid's points, expect about a quarter of these errors.",
    "",
    "left out      spectra  usual rms  largest  where",
    ...table,
    "",
    suspects.length > 0
      ? "These models disagree with their neighbours:"
      : "No model stands out from its neighbours.",
    ...suspects,
  ].join("\n");
}
