import type { Params } from "../../shared/domain/params.js";
import { BOLTZMANN, ELECTRON_MASS, HELIUM_MASS, HYDROGEN_MASS, LIGHT, PLANCK, STEFAN } from "./constants.js";

const ERG_PER_EV = 1.602176634e-12;
/** Ionisation energies of H I, He I and He II (NIST Atomic Spectra Database). */
const H_I_ERG = 13.598434 * ERG_PER_EV;
const HE_I_ERG = 24.587389 * ERG_PER_EV;
const HE_II_ERG = 54.417765 * ERG_PER_EV;
/** The Rosseland depths from which the continuum and the wings of lines come. */
const PHOTOSPHERE = { top: 0.01, bottom: 1 };

/** A radiative model is a wrong one where convection would carry more than this share of the flux. */
const NEGLIGIBLE_CONVECTION = 0.01;

export interface Layer {
  massGCm2: number;
  tauRoss: number;
  temperatureK: number;
  /** In dyn/cm². */
  gasPressure: number;
}

/**
 * Whether the photosphere is unstable by the Schwarzschild criterion, d ln T / d ln P > ∇ad, and the largest share of
 * the flux that convection would carry there if the layers are those of a radiative model. Layers run from the top.
 */
export function convectionIn(layers: Layer[], { teff, logg, loghe = -Infinity }: Params) {
  const pressure = (layer: Layer) => layer.gasPressure + radiationPressure(layer.temperatureK);
  const shares = layers.flatMap((below, i) => {
    const above = layers[i - 1];
    if (!above) return [];
    const middle = (key: keyof Layer) => Math.sqrt(above[key] * below[key]);
    if (below.tauRoss < PHOTOSPHERE.top || above.tauRoss > PHOTOSPHERE.bottom) return [];
    const gas = thermodynamicsOf(middle("temperatureK"), middle("gasPressure"), 10 ** loghe);
    const gradient =
      Math.log(below.temperatureK / above.temperatureK) / Math.log(pressure(below) / pressure(above));
    if (!(gradient > gas.adiabaticGradient)) return [];
    const opacity = (below.tauRoss - above.tauRoss) / (below.massGCm2 - above.massGCm2);
    return convectiveShare(gas, gradient, opacity, 10 ** logg, STEFAN * teff ** 4);
  });
  return { isUnstable: shares.length > 0, fluxShare: Math.max(0, ...shares) };
}

/** The sentence that says why a radiative model with this share of convective flux is refused, if it is. */
export function whyNotRadiative(fluxShare: number): string | undefined {
  if (fluxShare <= NEGLIGIBLE_CONVECTION) return undefined;
  return `Convection would carry ${Number((100 * fluxShare).toPrecision(2))}% of the flux in the photosphere, so a radiative model is wrong.`;
}

/**
 * The share of the flux that convection takes over from a radiative gradient, for a mixing length of one pressure
 * scale height (Mihalas 1978, Stellar Atmospheres, §7-3). The opacity is the Rosseland mean in cm²/g.
 */
function convectiveShare(
  gas: Gas,
  radiativeGradient: number,
  opacity: number,
  gravity: number,
  flux: number,
) {
  const { temperatureK, pressure, density, heatCapacity } = gas;
  const speed = Math.sqrt((gas.expansion * pressure) / (8 * density));
  const thickness = (opacity * pressure) / gravity;
  const leak =
    (8 * STEFAN * temperatureK ** 3 * thickness) /
    (density * heatCapacity * speed * (1 + thickness ** 2 / 2));
  const shareAt = (gradient: number) => {
    const rootOfExcess = Math.sqrt(leak ** 2 / 4 + gradient - gas.adiabaticGradient) - leak / 2;
    return (density * heatCapacity * temperatureK * speed * rootOfExcess ** 3) / (2 * flux);
  };
  // Radiation carries the rest, in proportion to the true gradient.
  let [low, high] = [gas.adiabaticGradient, radiativeGradient];
  for (let i = 0; i < 40; i++) {
    const gradient = (low + high) / 2;
    if (shareAt(gradient) + gradient / radiativeGradient < 1) low = gradient;
    else high = gradient;
  }
  return 1 - low / radiativeGradient;
}

type Gas = ReturnType<typeof thermodynamicsOf>;

/**
 * An H/He gas in LTE with its radiation, in cgs units; `helium` is n(He)/n(H). ∇ad = P δ / (ρ T c_P), where the
 * expansion δ is ∂ ln V / ∂ ln T at constant total pressure (Kippenhahn, Weigert & Weiss 2012, Stellar Structure and
 * Evolution, §4.1).
 */
export function thermodynamicsOf(temperatureK: number, gasPressure: number, helium: number) {
  const pressure = gasPressure + radiationPressure(temperatureK);
  // The step must leave a positive gas pressure, however small its share.
  const step = (1e-4 * gasPressure) / pressure;
  const cooler = stateOf(temperatureK * (1 - step), pressure, helium);
  const hotter = stateOf(temperatureK * (1 + step), pressure, helium);
  const massG = HYDROGEN_MASS + helium * HELIUM_MASS;
  const density = (2 * massG) / (hotter.volume + cooler.volume);
  const heatCapacity = (hotter.enthalpy - cooler.enthalpy) / (2 * step * temperatureK * massG);
  const expansion = Math.log(hotter.volume / cooler.volume) / (2 * step);
  const adiabaticGradient = (pressure * expansion) / (density * temperatureK * heatCapacity);
  return { temperatureK, pressure, density, heatCapacity, expansion, adiabaticGradient };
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
