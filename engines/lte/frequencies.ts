import { BOLTZMANN, PLANCK } from "../physics/constants.js";
import { IONS } from "./atoms.js";
import { Photon } from "./continuum.js";

/** Three-point Gauss–Legendre quadrature on 0…1. */
export const GAUSS = {
  nodes: [0.5 - Math.sqrt(0.15), 0.5, 0.5 + Math.sqrt(0.15)],
  weights: [5 / 18, 8 / 18, 5 / 18],
} as const;

/** hν/kTeff. The upper end serves the deepest layers, at four times Teff. */
const LOWEST = 0.05;
const HIGHEST = 100;
/** In ln ν. */
const WIDEST_PANEL = 0.5;
const SAME_EDGE = 0.002;
/** Edges to the red of this carry too little of the flux to need panels of their own. */
const LAST_EDGE_HZ = 2e14;
/**
 * Beside an edge of a ground state, as ν over the edge's: below it the pseudo-continuum rises, and above it the
 * Planck function falls steeply.
 */
const BESIDE_GROUND_EDGE = [0.8, 0.92, 0.975, 1.08];

export interface Quadrature {
  photons: Photon[];
  /** In Hz. */
  weights: Float64Array;
}

/** Frequencies for integrals over the whole continuum: Gaussian panels in ln ν that end at the edges. */
export function quadratureFor(teff: number): Quadrature {
  const [low, high] = [LOWEST, HIGHEST].map((u) => Math.log((u * BOLTZMANN * teff) / PLANCK)) as [
    number,
    number,
  ];
  const breaks = IONS.flatMap(({ levels }) => [
    ...levels.map((level) => level.edgeHz).filter((hz) => hz > LAST_EDGE_HZ),
    ...BESIDE_GROUND_EDGE.map((ratio) => ratio * levels[0]!.edgeHz),
  ])
    .map(Math.log)
    .filter((at) => at > low && at < high)
    .sort((a, b) => a - b);
  const photons: Photon[] = [];
  const weights: number[] = [];
  let from = low;
  for (const to of [...breaks, high]) {
    if (to - from < SAME_EDGE) continue;
    const panels = Math.ceil((to - from) / WIDEST_PANEL);
    const width = (to - from) / panels;
    for (let panel = 0; panel < panels; panel++) {
      GAUSS.nodes.forEach((node, i) => {
        const hz = Math.exp(from + (panel + node) * width);
        photons.push(new Photon(hz, false));
        weights.push(GAUSS.weights[i]! * width * hz);
      });
    }
    from = to;
  }
  return { photons, weights: Float64Array.from(weights) };
}
