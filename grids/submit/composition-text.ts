import type { CheckReport } from "./check-report.js";

/** "log10 n(X)/n(H): H 0, He -1.114 (0.77 times solar); all other elements absent". */
export function compositionText(composition: CheckReport["model"]["composition"]): string {
  const span = (ends: number[], digits: number) =>
    [...new Set(ends.map((end) => Number(end.toPrecision(digits))))].join(" to ");
  const elements = composition.map(({ element, log, times_solar }) => {
    const factor = times_solar && span(times_solar, 2);
    const solar = factor === null ? "" : ` (${factor === "1" ? "" : `${factor} times `}solar)`;
    return `${element} ${span(log, 4)}${solar}`;
  });
  return `log10 n(X)/n(H): ${elements.join(", ")}; all other elements absent`;
}
