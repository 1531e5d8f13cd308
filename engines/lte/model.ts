import { LIGHT, STEFAN } from "../constants.js";
import { quadratureFor } from "./frequencies.js";
import { gasAt } from "./gas.js";
import { balancePressure, type Column, columnMass } from "./hydrostatic.js";
import { type Layer, layerOf } from "./layer.js";
import { LARGEST_CHANGE, RadiativeBalance } from "./radiative-balance.js";
import { emptySlab, type Slab } from "./transfer.js";

export interface Star {
  teff: number;
  logg: number;
  /** n(He)/n(H). */
  helium: number;
}

/** A model atmosphere by depth, top first. */
export interface Model {
  tau: Float64Array;
  massGCm2: Float64Array;
  layers: Layer[];
  /** Total flux over σTeff⁴, minus one. */
  fluxErrors: Float64Array;
  /** The relative change of temperature that each iteration asked for, by depth. */
  changes: Float64Array[];
  settled: boolean;
}

const DEPTHS = 70;
const SETTLED = 3e-4;
const MOST_ITERATIONS = 80;
/** The step in ln T of numerical derivatives. */
const NUDGE = 1e-4;

/** Rosseland depths from 10⁻⁷ to 200, four times closer in the photosphere than at the top. */
function depthScale(): Float64Array {
  return Float64Array.from({ length: DEPTHS }, (_, d) => {
    const x = d / (DEPTHS - 1);
    return 10 ** (-7 + 9.3 * (x * (2.3 + x * (-2.25 + x * 0.95))));
  });
}

/**
 * A plane-parallel LTE atmosphere in hydrostatic and radiative equilibrium, without lines. It starts from the grey
 * atmosphere in Eddington's approximation (Mihalas 1978, Stellar Atmospheres, §3-3).
 */
export function computeModel({ teff, logg, helium }: Star): Model {
  const quadrature = quadratureFor(teff);
  const tau = depthScale();
  const column: Column = {
    tau,
    gravity: 10 ** logg,
    push: (STEFAN * teff ** 4) / LIGHT,
    layerAt: (temperatureK, electrons) => layerOf(gasAt(temperatureK, electrons, helium), quadrature),
  };
  const target = (STEFAN * teff ** 4) / (4 * Math.PI);
  const changes: Float64Array[] = [];
  let temperatures = tau.map((depth) => teff * (0.75 * depth + 0.5) ** 0.25);
  let layers = balancePressure(column, temperatures);
  const reach = tau.map(() => LARGEST_CHANGE);
  for (;;) {
    const { balance, shares } = radiate(column, layers, quadrature.weights);
    const change = balance.correction(target);
    const before = changes.at(-1);
    changes.push(change);
    const largest = Math.max(...change.map(Math.abs));
    const settled = largest < SETTLED && changes.length > 1;
    if (settled || changes.length === MOST_ITERATIONS || Number.isNaN(largest)) {
      const fluxErrors = balance.flux.map((flux) => flux / target - 1);
      return { tau, massGCm2: columnMass(tau, layers), layers, fluxErrors, changes, settled };
    }
    temperatures = temperatures.map((temperatureK, d) => {
      // A depth that swings to and fro is held to shorter steps.
      const last = Math.min(reach[d]!, Math.abs(before?.[d] ?? 0));
      const swings =
        before && before[d]! * change[d]! < 0 && Math.abs(change[d]!) > Math.max(last / 2, SETTLED);
      reach[d] = swings ? Math.max(last / 2, SETTLED / 10) : Math.min(LARGEST_CHANGE, reach[d]! * 1.5);
      return temperatureK * Math.exp(Math.max(-reach[d]!, Math.min(reach[d]!, change[d]!)));
    });
    layers = balancePressure(column, temperatures, layers, shares);
  }
}

/** Solves the transfer at every frequency. `shares` holds, by depth, each frequency's share of the flux. */
function radiate({ tau, layerAt }: Column, layers: Layer[], weights: Float64Array) {
  const warmerLayers = layers.map(({ gas }) => layerAt(gas.temperatureK * Math.exp(NUDGE), gas.electrons));
  const balance = new RadiativeBalance(tau);
  const shares = layers.map(() => new Float64Array(weights.length));
  const slab = emptySlab(tau.length);
  const warmer = emptySlab(tau.length);
  weights.forEach((weight, i) => {
    const flux = balance.add(weight, fill(slab, layers, i), fill(warmer, warmerLayers, i), NUDGE);
    for (let d = 0; d < flux.length; d++) shares[d]![i] = weight * flux[d]!;
  });
  return { balance, shares: shares.map((fluxes, d) => fluxes.map((flux) => flux / balance.flux[d]!)) };
}

function fill(slab: Slab, layers: Layer[], frequency: number): Slab {
  for (let d = 0; d < layers.length; d++) {
    const { absorption, scattering, rosseland, planck } = layers[d]!;
    slab.absorption[d] = absorption[frequency]! / rosseland;
    slab.extinction[d] = (absorption[frequency]! + scattering) / rosseland;
    slab.planck[d] = planck[frequency]!;
  }
  return slab;
}
