import { airToVacuum, vacuumToAir } from "../../shared/domain/air.js";
import type { Spectrum } from "../../shared/domain/spectrum.js";
import { LIGHT } from "../physics/constants.js";
import { H_I, HE_II } from "./atoms.js";
import { Continuum, Photon, planck } from "./continuum.js";
import type { Gas } from "./gas.js";
import { hydrogenicLines } from "./hydrogenic-lines.js";
import { LineTable, mayReach } from "./line-table.js";
import { neutralHeliumLines } from "./neutral-helium-lines.js";
import type { SpectrumSettings } from "./prepare.js";
import { emptySlab, Transfer } from "./transfer.js";
import { fillIn, sampleAdaptively } from "./wavelengths.js";

const LIGHT_A_PER_S = LIGHT * 1e8;
const LINES = [...hydrogenicLines(H_I), ...hydrogenicLines(HE_II), ...neutralHeliumLines()];

/** The emergent spectrum of an atmosphere, given top first. Lines absorb and emit in LTE; only electrons scatter. */
export function computeSpectrum(
  massGCm2: Float64Array,
  gases: Gas[],
  turbulenceKmS: number,
  { range, medium, step = Infinity }: SpectrumSettings,
): Spectrum {
  const hzOf = (wavelength: number) =>
    LIGHT_A_PER_S / (medium === "air" ? airToVacuum(wavelength) : wavelength);
  const wavelengthOf = (hz: number) =>
    medium === "air" ? vacuumToAir(LIGHT_A_PER_S / hz) : LIGHT_A_PER_S / hz;
  const rangeHz: [number, number] = [hzOf(range[1]), hzOf(range[0])];
  const continua = gases.map((gas) => new Continuum(gas));
  const tables = LINES.filter((line) => mayReach(line, rangeHz))
    .map((line) => {
      const nearest = new Photon(Math.max(rangeHz[0], Math.min(rangeHz[1], line.hz)), true);
      const extinction = Float64Array.from(continua, (at) => at.absorption(nearest) + at.scattering);
      return new LineTable(line, gases, turbulenceKmS * 1e5, rangeHz, extinction);
    })
    .filter((table) => !table.isEmpty);

  const transfer = new Transfer(massGCm2);
  const slab = emptySlab(gases.length);
  const absorption = new Float64Array(gases.length);
  const unstimulated = new Float64Array(gases.length);
  const surfaceFlux = (hz: number) => {
    for (let d = 0; d < absorption.length; d++) {
      slab.absorption[d] = absorption[d]! * unstimulated[d]!;
      slab.extinction[d] = slab.absorption[d]! + continua[d]!.scattering;
    }
    return (4 * Math.PI * transfer.solve(slab) * hz * hz) / LIGHT_A_PER_S;
  };
  const sampleAt = (wavelength: number) => {
    const hz = hzOf(wavelength);
    const photon = new Photon(hz, true);
    for (let d = 0; d < absorption.length; d++) {
      const boltzmann = Math.exp(-hz * continua[d]!.perHz);
      unstimulated[d] = 1 - boltzmann;
      slab.planck[d] = planck(hz, boltzmann);
      absorption[d] = continua[d]!.absorption(photon);
    }
    const continuum = surfaceFlux(hz);
    for (let d = 0; d < absorption.length; d++)
      absorption[d]! += continua[d]!.pseudoContinuum(photon.asLines);
    for (const table of tables) table.addTo(absorption, hz);
    return { wavelength, flux: surfaceFlux(hz), continuum };
  };
  const centres = tables.map((table) => wavelengthOf(table.hz));
  return fillIn(sampleAdaptively(range, centres, sampleAt), step);
}
