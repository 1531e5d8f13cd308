import type { Layer } from "./layer.js";

export interface Column {
  /** Rosseland depths. */
  tau: Float64Array;
  gravity: number;
  /** σTeff⁴/c: the radiative acceleration for each cm²/g of opacity. */
  push: number;
  layerAt: (temperatureK: number, electrons: number) => Layer;
}

/** In ln ne. */
const TOLERANCE = 1e-4;
const LARGEST_STEP = 2;
const FURTHEST = 20;
const MOST_STEPS = 60;

/**
 * Integrates dP/dτ = (g − g_rad)/κ_Ross inwards (Mihalas 1978, Stellar Atmospheres, §7-2), by the implicit
 * trapezoidal rule. `shares[d]` is each frequency's share of the flux just above depth d; without it the flux
 * sees the Rosseland mean. `previous` gives the first guesses.
 */
export function balancePressure(
  { tau, gravity, push, layerAt }: Column,
  temperatures: Float64Array,
  previous?: Layer[],
  shares?: Float64Array[],
): Layer[] {
  const layers: Layer[] = [];
  let slope = 1;
  /** Secant steps in ln ne. The imbalance rises with it, and its slope differs little from the last depth's. */
  const findLayer = (d: number, imbalance: (layer: Layer) => number) => {
    const first = Math.log(guessElectrons(d, layers, previous));
    let guess = first;
    let layer = layerAt(temperatures[d]!, Math.exp(guess));
    let error = imbalance(layer);
    for (
      let count = 0;
      count < MOST_STEPS && Math.abs(error) > TOLERANCE * slope && guess > first - FURTHEST;
      count++
    ) {
      const step = Math.max(-LARGEST_STEP, Math.min(LARGEST_STEP, -error / slope));
      guess += step;
      layer = layerAt(temperatures[d]!, Math.exp(guess));
      const next = imbalance(layer);
      const measured = (next - error) / step;
      slope = measured > 0 ? measured : slope / 2;
      error = next;
    }
    return layer;
  };
  for (let d = 0; d < tau.length; d++) {
    const above = layers[d - 1];
    const pressureAbove = above?.gas.pressure ?? 0;
    const fluxMean = (layer: Layer) => (shares ? meanOpacity(layer, shares[d]!) : layer.rosseland);
    const imbalance = (top: Layer, bottom: Layer) => {
      const mass = (2 * (tau[d]! - (tau[d - 1] ?? 0))) / (top.rosseland + bottom.rosseland);
      const lift = (mass * push * (fluxMean(top) + fluxMean(bottom))) / 2;
      return Math.log((bottom.gas.pressure + lift) / (pressureAbove + mass * gravity));
    };
    const found = findLayer(d, (layer) => imbalance(above ?? layer, layer));
    // Close to the Eddington limit the rule can overshoot to no pressure at all. Backward Euler cannot.
    layers.push(
      found.gas.pressure > pressureAbove / 4 ? found : findLayer(d, (layer) => imbalance(layer, layer)),
    );
  }
  return layers;
}

/** The last solution, or the trend of the layers above, moved as the layer above has moved. */
function guessElectrons(d: number, layers: Layer[], previous: Layer[] | undefined): number {
  const above = layers[d - 1]?.gas.electrons;
  if (!previous) return above ? above ** 2 / (layers[d - 2]?.gas.electrons ?? above) : 1e11;
  return previous[d]!.gas.electrons * (above ? above / previous[d - 1]!.gas.electrons : 1);
}

function meanOpacity({ absorption, scattering }: Layer, shares: Float64Array): number {
  let sum = scattering;
  for (let i = 0; i < shares.length; i++) sum += shares[i]! * absorption[i]!;
  return sum;
}

/** The column mass at each depth in g/cm², by the same rule. */
export function columnMass(tau: Float64Array, layers: Layer[]): Float64Array {
  let mass = 0;
  return tau.map((depth, d) => {
    mass +=
      (2 * (depth - (tau[d - 1] ?? 0))) / (layers[Math.max(0, d - 1)]!.rosseland + layers[d]!.rosseland);
    return mass;
  });
}
