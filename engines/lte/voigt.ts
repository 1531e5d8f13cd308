const ROOT_PI = Math.sqrt(Math.PI);

// Humlíček (1982, JQSRT 27, 437): numerators and denominators, highest power first, in t and in t².
const INNER_TOP = [0.5642236, 3.778987, 11.96482, 20.20933, 16.4955];
const INNER_BOTTOM = [1, 6.699398, 21.69274, 39.27121, 38.82363, 16.4955];
const AXIS_TOP = [0.56419, -1.320522, 35.76683, -219.0313, 1540.787, -3321.9905, 36183.31];
const AXIS_BOTTOM = [-1, 1.841439, -61.57037, 364.2191, -2186.181, 9022.228, -24322.84, 32066.6];

/**
 * The Voigt profile of unit area. `doppler` is the Gaussian's 1/e half width and `lorentz` the Lorentzian's half
 * width at half maximum, in the unit of `offset`.
 */
export function voigt(offset: number, doppler: number, lorentz: number): number {
  const x = Math.abs(offset) / doppler;
  const y = lorentz / doppler;
  return hjerting(x, y) / (ROOT_PI * doppler);
}

/** The real part of the Faddeeva function at x + iy, through t = y − ix. */
function hjerting(x: number, y: number): number {
  const re = y * y - x * x;
  const im = -2 * x * y;
  if (x + y >= 5.5) return (y * (re + 0.5) - x * im) / (ROOT_PI * ((re + 0.5) * (re + 0.5) + im * im));
  if (y >= 0.195 * x - 0.176) return realOfRatio(INNER_TOP, INNER_BOTTOM, y, -x, 1, 0);
  return Math.exp(re) * Math.cos(im) - realOfRatio(AXIS_TOP, AXIS_BOTTOM, re, im, y, -x);
}

/** The real part of f × top(z) / bottom(z), where the bottom is one degree higher. */
function realOfRatio(
  top: number[],
  bottom: number[],
  zRe: number,
  zIm: number,
  fRe: number,
  fIm: number,
): number {
  let pRe = 0;
  let pIm = 0;
  let qRe = bottom[0]!;
  let qIm = 0;
  for (let i = 0; i < top.length; i++) {
    const nextP = pRe * zRe - pIm * zIm + top[i]!;
    pIm = pRe * zIm + pIm * zRe;
    pRe = nextP;
    const nextQ = qRe * zRe - qIm * zIm + bottom[i + 1]!;
    qIm = qRe * zIm + qIm * zRe;
    qRe = nextQ;
  }
  return ((fRe * pRe - fIm * pIm) * qRe + (fRe * pIm + fIm * pRe) * qIm) / (qRe * qRe + qIm * qIm);
}
