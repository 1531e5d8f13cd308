import { BOLTZMANN, LIGHT, PLANCK, RYDBERG_HZ, THOMSON } from "../constants.js";
import { IONS, type Ion, type Level } from "./atoms.js";
import { freeFreeGaunt } from "./cross-sections.js";
import type { Gas } from "./gas.js";
import { dissolvingDensity, type Microfield } from "./microfield.js";

/** The levels that absorb on their own, of all ions. */
const ABSORBERS = IONS.flatMap((ion, species) =>
  ion.levels.slice(0, ion.absorbers).map((level) => ({ ion, species, level })),
);

/** All about the continuum at one frequency that does not depend on the gas. */
export class Photon {
  /** By absorber; zero below its edge. */
  readonly crossSections = new Float64Array(ABSORBERS.length);
  /** Absorbers below their edge, which the photon lifts to a level that may be dissolved. */
  readonly nearEdges: { absorber: number; crossSection: number; dissolvingDensity: number }[] = [];
  readonly cubeRootOfRydbergs: number;

  constructor(readonly hz: number) {
    this.cubeRootOfRydbergs = Math.cbrt(hz / RYDBERG_HZ);
    ABSORBERS.forEach(({ ion, level }, absorber) => {
      const reachedN = Math.sqrt(ion.rydbergHz / Math.max(0, level.edgeHz - hz));
      if (reachedN > ion.lastLineN + 0.5) {
        this.crossSections[absorber] = level.crossSection(hz);
      } else if (reachedN > level.n + 1) {
        this.nearEdges.push({
          absorber,
          crossSection: level.crossSection(hz) * onset(ion, level, hz),
          dissolvingDensity: dissolvingDensity(reachedN, ion.charge),
        });
      }
    });
  }
}

/** There is no level to dissolve below a series' first line, so the pseudo-continuum sets in between its first two. */
function onset(ion: Ion, level: Level, hz: number): number {
  const first = level.edgeHz - ion.rydbergHz / (level.n + 1) ** 2;
  const second = level.edgeHz - ion.rydbergHz / (level.n + 2) ** 2;
  const x = Math.min(1, (hz - first) / (second - first));
  return x * x * (3 - 2 * x);
}

/** The continuous opacity of one gas, in cm²/g. */
export class Continuum {
  /** By free electrons. */
  readonly scattering: number;
  /** h/kT. */
  readonly perHz: number;
  /** Absorbers in a gram. */
  private readonly counts = new Float64Array(ABSORBERS.length);
  private readonly occupations = new Float64Array(ABSORBERS.length);
  private readonly microfields: Microfield[];
  private readonly freeFreeSingle: number;
  private readonly freeFreeDouble: number;

  constructor(readonly gas: Gas) {
    const { temperatureK, electrons, densityGCm3, species } = gas;
    this.scattering = (THOMSON * electrons) / densityGCm3;
    this.perHz = PLANCK / (BOLTZMANN * temperatureK);
    this.microfields = ABSORBERS.map((absorber) => species[absorber.species]!.microfield);
    let first = 0;
    IONS.forEach((ion, s) => {
      const { populations, microfield } = species[s]!;
      const last = ion.absorbers - 1;
      for (let i = 0; i <= last; i++) {
        this.counts[first + i] = populations[i]! / densityGCm3;
        this.occupations[first + i] = microfield.weakerThan(ion.levels[i]!.dissolvingDensity);
      }
      // Kramers' cross-section falls as n⁻⁵.
      for (let i = last + 1; i < populations.length; i++) {
        const r = ion.levels[last]!.n / ion.levels[i]!.n;
        this.counts[first + last]! += (populations[i]! * r * r * r * r * r) / densityGCm3;
      }
      first += ion.absorbers;
    });
    // Rybicki & Lightman (1979, Radiative Processes in Astrophysics, eq. 5.18).
    const freeFree = (3.692e8 * electrons) / (Math.sqrt(temperatureK) * densityGCm3);
    this.freeFreeSingle = freeFree * gas.singlyCharged;
    this.freeFreeDouble = freeFree * gas.doublyCharged * 4;
  }

  /**
   * Bound-free and free-free absorption, before stimulated emission is taken off. Below an edge, the dissolved
   * share of the level reached absorbs as a pseudo-continuum (Däppen, Anderson & Mihalas 1987, ApJ 319, 195).
   */
  absorption({ hz, crossSections, nearEdges, cubeRootOfRydbergs }: Photon): number {
    const { counts } = this;
    let sum = 0;
    for (let i = 0; i < counts.length; i++) sum += counts[i]! * crossSections[i]!;
    for (let i = 0; i < nearEdges.length; i++) {
      const { absorber, crossSection, dissolvingDensity } = nearEdges[i]!;
      const bound = this.microfields[absorber]!.weakerThan(dissolvingDensity) / this.occupations[absorber]!;
      sum += counts[absorber]! * crossSection * (1 - bound);
    }
    const u = hz * this.perHz;
    const single = this.freeFreeSingle * freeFreeGaunt(cubeRootOfRydbergs, u);
    const double = this.freeFreeDouble * freeFreeGaunt(cubeRootOfRydbergs * Math.cbrt(1 / 4), u);
    return sum + (single + double) / (hz * hz * hz);
  }
}

/** B_ν in erg/s/cm²/Hz/sr, given exp(−hν/kT). */
export function planck(hz: number, boltzmann: number): number {
  return (((2 * PLANCK) / (LIGHT * LIGHT)) * hz * hz * hz * boltzmann) / (1 - boltzmann);
}
