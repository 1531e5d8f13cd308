import { z } from "zod";

/** Chemical symbols; an element's atomic number is its index plus one. */
export const ELEMENTS =
  `H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr
  Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir
  Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es`.split(/\s+/);

/** The axis of an element's abundance, log10 n(X)/n(H). */
export function abundanceAxis(atomicNumber: number): string {
  return `log${ELEMENTS[atomicNumber - 1]?.toLowerCase()}`;
}

/** Every axis, in the order in which they are shown. Teff is in K, log g in cgs and vturb in km/s. */
export const AXES = ["teff", "logg", ...ELEMENTS.slice(1).map((_, i) => abundanceAxis(i + 2)), "vturb"];

export const paramsSchema = z.object({ teff: z.number(), logg: z.number() }).catchall(z.number());
export type Params = z.infer<typeof paramsSchema>;

/** Wide enough for any stellar atmosphere, and narrow enough to catch a wrong unit or scale. */
const AXIS_LIMITS: Record<string, { min: number; max: number; meaning: string }> = {
  teff: { min: 1000, max: 1e6, meaning: "the effective temperature in K" },
  logg: { min: -1, max: 10, meaning: "log10 of the gravity in cm/s²" },
  vturb: { min: 0, max: 99, meaning: "the microturbulence in km/s" },
};
const ABUNDANCE_LIMITS = { min: -20, max: 6, meaning: "log10 n(X)/n(H), on which hydrogen is 0 and not 12" };

/** Why no star has this value on this axis, if that is so. */
export function whyOutOfRange(axis: string, value: number): string | undefined {
  const { min, max, meaning } = AXIS_LIMITS[axis] ?? ABUNDANCE_LIMITS;
  if (value >= min && value <= max) return undefined;
  return `${value} is outside ${min} to ${max}; ${axis} is ${meaning}`;
}

const intervalSchema = z.strictObject({ min: z.number().optional(), max: z.number().optional() });
const conditionSchema = z.union([z.number(), z.array(z.number()).min(1), intervalSchema], {
  error: "a number, a list of numbers, or {min: …, max: …}",
});
export type Condition = z.infer<typeof conditionSchema>;

/** Selects points: each named axis has a value, one of several values, or lies in a closed range. */
export const paramFilterSchema = z.record(z.string(), conditionSchema);
export type ParamFilter = z.infer<typeof paramFilterSchema>;

export function meetsCondition(value: number, wanted: Condition): boolean {
  if (typeof wanted === "number") return value === wanted;
  if (Array.isArray(wanted)) return wanted.includes(value);
  return value >= (wanted.min ?? -Infinity) && value <= (wanted.max ?? Infinity);
}

export function matchesFilter(params: Params, filter: ParamFilter): boolean {
  for (const axis in filter) {
    const value = params[axis];
    if (value === undefined || !meetsCondition(value, filter[axis] as Condition)) return false;
  }
  return true;
}

export function sortAxes(names: Iterable<string>): string[] {
  return [...names].sort((a, b) => AXES.indexOf(a) - AXES.indexOf(b));
}

/** "teff=30000 logg=5.4 loghe=-2", as `stargrid show` takes it. */
export function formatParams(params: Params): string {
  return sortAxes(Object.keys(params))
    .map((axis) => `${axis}=${params[axis]}`)
    .join(" ");
}
