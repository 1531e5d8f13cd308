/**
 * n(X)/n(H) by atomic number, from hydrogen: what TLUSTY 205 means by "solar" (up to zinc, mostly Grevesse &
 * Sauval 1998, Space Sci. Rev. 85, 161). Elements with no stable isotope have 1e-24.
 */
export const SOLAR_205 = [
  1, 0.1, 1.26e-11, 2.51e-11, 5e-10, 0.000331, 8.32e-5, 0.000676, 3.16e-8, 0.00012, 2.14e-6, 3.8e-5, 2.95e-6,
  3.55e-5, 2.82e-7, 2.14e-5, 3.16e-7, 2.52e-6, 1.32e-7, 2.29e-6, 1.48e-9, 1.05e-7, 1e-8, 4.68e-7, 2.45e-7,
  3.16e-5, 8.32e-8, 1.78e-6, 1.62e-8, 3.98e-8, 1.35e-9, 4.27e-9, 2.34e-10, 2.24e-9, 4.27e-10, 1.7e-9,
  2.51e-10, 8.51e-10, 1.66e-10, 4.07e-10, 2.51e-11, 9.12e-11, 1e-24, 6.61e-11, 1.23e-11, 5.01e-11, 1.74e-11,
  5.75e-11, 6.61e-12, 1.38e-10, 1.1e-11, 1.74e-10, 3.24e-11, 1.7e-10, 1.32e-11, 1.62e-10, 1.58e-11, 4.07e-11,
  6.03e-12, 2.95e-11, 1e-24, 9.33e-12, 3.47e-12, 1.17e-11, 2.14e-12, 1.41e-11, 3.16e-12, 8.91e-12, 1.35e-12,
  8.91e-12, 1.32e-12, 5.37e-12, 1.35e-12, 4.79e-12, 1.86e-12, 2.4e-11, 2.34e-11, 4.79e-11, 6.76e-12, 1.23e-11,
  6.61e-12, 1.12e-10, 5.13e-12, 1e-24, 1e-24, 1e-24, 1e-24, 1e-24, 1e-24, 1.2e-12, 1e-24, 3.24e-13, 1e-24,
  1e-24, 1e-24, 1e-24, 1e-24, 1e-24, 1e-24,
];

/** An abundance as an axis value, with enough decimals to give the ratio back to seven digits. */
export function logRatio(ratio: number): number {
  return Number(Math.log10(ratio).toFixed(8));
}
