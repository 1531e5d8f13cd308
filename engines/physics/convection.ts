import { BOLTZMANN, ELECTRON_MASS, LIGHT, PLANCK, STEFAN } from "./constants.js";

const ERG_PER_EV = 1.602176634e-12;
/** Ionisation energies of H I, He I and He II (NIST Atomic Spectra Database). */
const H_I_ERG = 13.598434 * ERG_PER_EV;
const HE_I_ERG = 24.587389 * ERG_PER_EV;
const HE_II_ERG = 54.417765 * ERG_PER_EV;
/** The Rosseland depths from which the continuum and the wings of lines come. */
const PHOTOSPHERE = { top: 0.01, bottom: 1 };

export interface Layer {
  tauRoss: number;
  temperatureK: number;
  /** In dyn/cm². */
  gasPressure: number;
}

/**
 * Whether the photosphere is unstable by the Schwarzschild criterion, d ln T / d ln P > ∇ad. Layers run from the
 * top, and `helium` is n(He)/n(H).
 */
export function isConvective(layers: Layer[], helium: number): boolean {
  return layers.some((below, i) => {
    const above = layers[i - 1];
    if (!above) return false;
    const middle = (key: keyof Layer) => Math.sqrt(above[key] * below[key]);
    if (middle("tauRoss") < PHOTOSPHERE.top || middle("tauRoss") > PHOTOSPHERE.bottom) return false;
    const pressure = (layer: Layer) => layer.gasPressure + radiationPressure(layer.temperatureK);
    const adiabatic = adiabaticGradient(middle("temperatureK"), middle("gasPressure"), helium);
    return (
      Math.log(below.temperatureK / above.temperatureK) >
      adiabatic * Math.log(pressure(below) / pressure(above))
    );
  });
}

/**
 * ∇ad = P δ / (ρ T c_P) of an H/He gas in LTE with its radiation (Kippenhahn, Weigert & Weiss 2012, Stellar
 * Structure and Evolution, §4.1), which is P (∂V/∂T) / (∂H/∂T) at constant total pressure.
 */
export function adiabaticGradient(temperatureK: number, gasPressure: number, helium: number): number {
  const pressure = gasPressure + radiationPressure(temperatureK);
  // The step must leave a positive gas pressure, however small its share.
  const step = (1e-4 * gasPressure) / pressure;
  const cooler = stateOf(temperatureK * (1 - step), pressure, helium);
  const hotter = stateOf(temperatureK * (1 + step), pressure, helium);
  return (pressure * (hotter.volume - cooler.volume)) / (hotter.enthalpy - cooler.enthalpy);
}

function radiationPressure(temperatureK: number): number {
  return (4 * STEFAN * temperatureK ** 4) / (3 * LIGHT);
}

/** Volume and enthalpy per hydrogen nucleus, from the Saha equation with ground-state weights. */
function stateOf(temperatureK: number, pressure: number, helium: number) {
  const kT = BOLTZMANN * temperatureK;
  const particles = (pressure - radiationPressure(temperatureK)) / kT;
  const states = 2 * ((2 * Math.PI * ELECTRON_MASS * kT) / PLANCK ** 2) ** 1.5;
  const ionise = (electronDensity: number) => {
    const saha = (weights: number, energy: number) =>
      (weights * states * Math.exp(-energy / kT)) / electronDensity;
    const protons = 1 / (1 + 1 / saha(0.5, H_I_ERG));
    const single = saha(2, HE_I_ERG);
    const double = single * saha(0.5, HE_II_ERG);
    const neutral = helium / (1 + single + double);
    return {
      electrons: protons + neutral * (single + 2 * double),
      energy: protons * H_I_ERG + neutral * (single * HE_I_ERG + double * (HE_I_ERG + HE_II_ERG)),
    };
  };
  let [low, high] = [particles * 1e-30, particles];
  for (let i = 0; i < 60; i++) {
    const guess = Math.sqrt(low * high);
    const { electrons } = ionise(guess);
    if ((particles * electrons) / (1 + helium + electrons) > guess) low = guess;
    else high = guess;
  }
  const { electrons, energy } = ionise(low);
  const count = 1 + helium + electrons;
  const volume = count / particles;
  return { volume, enthalpy: 2.5 * count * kT + energy + 4 * radiationPressure(temperatureK) * volume };
}
