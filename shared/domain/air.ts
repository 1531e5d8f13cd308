/**
 * Wavelengths in Å. By convention "air" means standard air above 2000 Å and vacuum below it.
 *
 * That convention is not one to one: vacuum 2000–2000.65 Å would land below 2000 Å in air. Those wavelengths are
 * squeezed into the first 0.01 Å above the limit, so that both conversions rise strictly and undo each other.
 */
const AIR_LIMIT = 2000;
const JOIN_AIR = AIR_LIMIT + 0.01;
const JOIN_VACUUM = throughAir(JOIN_AIR);
const SQUEEZE = (JOIN_AIR - AIR_LIMIT) / (JOIN_VACUUM - AIR_LIMIT);

/** The refractive index of standard air: Edlén (1953, JOSA 43, 339), the formula that SYNSPEC has. */
function refractiveIndex(vacuum: number): number {
  const sigma2 = 1e8 / (vacuum * vacuum);
  return 1 + 1e-6 * (64.328 + 29498.1 / (146 - sigma2) + 255.4 / (41 - sigma2));
}

/** The index depends on the vacuum wavelength, so this iterates. Each round gains four digits. */
function throughAir(air: number): number {
  let vacuum = air;
  for (let round = 0; round < 4; round++) vacuum = air * refractiveIndex(vacuum);
  return vacuum;
}

export function vacuumToAir(vacuum: number): number {
  if (vacuum <= AIR_LIMIT) return vacuum;
  if (vacuum < JOIN_VACUUM) return AIR_LIMIT + (vacuum - AIR_LIMIT) * SQUEEZE;
  return vacuum / refractiveIndex(vacuum);
}

export function airToVacuum(air: number): number {
  if (air <= AIR_LIMIT) return air;
  if (air < JOIN_AIR) return AIR_LIMIT + (air - AIR_LIMIT) / SQUEEZE;
  return throughAir(air);
}
