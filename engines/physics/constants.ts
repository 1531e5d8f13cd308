/** Physical constants in cgs units (CODATA 2018). */
export const LIGHT = 2.99792458e10;
export const PLANCK = 6.62607015e-27;
export const BOLTZMANN = 1.380649e-16;
export const STEFAN = 5.670374419e-5;
export const THOMSON = 6.6524587321e-25;
export const ELECTRON_MASS = 9.1093837015e-28;
export const ELECTRON_CHARGE = 4.803204713e-10;
export const ATOMIC_MASS = 1.6605390666e-24;
export const HYDROGEN_MASS = 1.00782503 * ATOMIC_MASS;
export const HELIUM_MASS = 4.00260325 * ATOMIC_MASS;
/** The Rydberg frequency for an infinitely heavy nucleus. */
export const RYDBERG_HZ = 3.2898419603e15;
/** hc/k, in K cm. */
export const KELVIN_PER_WAVENUMBER = (PLANCK * LIGHT) / BOLTZMANN;
