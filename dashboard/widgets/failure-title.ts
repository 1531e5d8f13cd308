import type { Symptom } from "../../shared/domain/model-result.js";

const TITLES: Record<string, string> = {
  not_finite: "Numbers not finite",
  runaway: "Diverged",
  slow: "Too slow to converge",
  stalled: "Stalled",
  flux: "Flux not conserved",
  poor_start: "Started too far off",
  convective: "Needs convection",
  stopped: "Program stopped",
  eddington: "Past the Eddington limit",
  hung: "Program hung",
  time_limit: "Time limit reached",
  interrupted: "Interrupted",
  no_seed: "No seed",
  spectrum: "Synthesis failed",
  crashed: "Crashed",
} satisfies Record<Symptom | "no_seed" | "spectrum" | "crashed", string>;

export function failureTitle(kind: string): string {
  return TITLES[kind] ?? kind;
}
