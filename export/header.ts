import { createRequire } from "node:module";
import { LIGHT_KM_S } from "../analysis/mesh.js";
import type { ObservingPlan } from "../analysis/observe.js";
import type { EngineName } from "../shared/domain/grid-spec.js";
import type { Params } from "../shared/domain/params.js";
import type { SpectrumRecord } from "../shared/domain/records.js";
import { packagePath } from "../shared/runtime/package-root.js";

/** Stands near the start of a file, so that a later export knows that it may replace it. */
export const SIGNATURE = "stargrid export";
const { version } = createRequire(import.meta.url)(packagePath("package.json"));
export const CREATOR = `${SIGNATURE} ${version}`;

/** One line of a header. `card` is its FITS keyword, where the name is too long for one. */
export interface Fact {
  name: string;
  card?: string;
  value: string | number | boolean;
  note?: string;
}

export function fluxUnit({ normalize }: ObservingPlan): string {
  return normalize ? "" : "erg s-1 cm-2 Angstrom-1";
}

export function fluxMeaning({ normalize }: ObservingPlan): string {
  return normalize ? "flux over continuum" : "surface flux 4 pi H_lambda in erg/s/cm2/Angstrom";
}

/** What holds for every spectrum of an export. */
export function gridFacts(grid: string, engine: EngineName, plan: ObservingPlan): Fact[] {
  const { vsini, mesh } = plan;
  const logStep = mesh?.log ? Number((mesh.step * LIGHT_KM_S).toPrecision(12)) : undefined;
  const facts = [
    { name: "creator", value: CREATOR },
    { name: "grid", value: grid },
    { name: "engine", value: engine },
    { name: "medium", value: plan.medium },
    { name: "normalized", card: "NORMALIZ", value: plan.normalize },
    { name: "vsini", value: vsini, note: "km/s" },
    { name: "limb_darkening", card: "LIMBDARK", value: vsini ? plan.limb_darkening : undefined },
    { name: "resolution", card: "SPEC_RES", value: plan.resolution, note: "wavelength/FWHM" },
    { name: "fwhm", value: plan.fwhm, note: "Angstrom" },
    { name: "step", value: mesh && !mesh.log ? mesh.step : undefined, note: "Angstrom" },
    { name: "log_step", value: logStep, note: "km/s" },
  ];
  return facts.flatMap(({ value, ...fact }) => (value === undefined ? [] : [{ ...fact, value }]));
}

export function pointFacts(
  params: Params,
  marks: { convective: boolean; imported?: boolean | undefined },
): Fact[] {
  const units: Record<string, string> = { teff: "K", logg: "cgs", vturb: "km/s" };
  return [
    ...Object.entries(params).map(([name, value]) => ({ name, value, note: units[name] ?? "log10 n/n(H)" })),
    {
      name: "convective",
      card: "CONVECT",
      value: marks.convective,
      note: "photosphere unstable to convection",
    },
    { name: "imported", value: marks.imported ?? false, note: "model brought in, not judged" },
  ];
}

export function recordFacts(params: Params, record: SpectrumRecord): Fact[] {
  return [
    ...pointFacts(params, record),
    { name: "rec_id", value: record.rec_id },
    { name: "model_id", value: record.model_id },
    { name: "runtime", value: record.runtime },
    { name: "computed", value: record.finished_at.toISOString() },
  ];
}
