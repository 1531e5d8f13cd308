# Writes a black body as SYNSPEC's Eddington flux, with one line whose width follows log g and one whose depth
# follows the helium abundance. Reads fort.55.
function continuum(angstrom) { return 1.191e27 / angstrom ^ 5 / (exp(1.4388e8 / (angstrom * teff)) - 1) / 4 }
function dip(angstrom, centre, width, depth) { return 1 - depth / (1 + ((angstrom - centre) / width) ^ 2) }

NR == 6 { from = $1; to = $2; space = $6 }

END {
  if (act == "short") to = (from + to) / 2
  for (at = from; at < to; at += space * at / ((from + to) / 2)) flux(at)
  flux(to)
  for (i = 0; i <= 200; i++) printf "%12.5f%15.5E\n", at = from + (to - from) * i / 200, continuum(at) > "fort.17"
}

function flux(at) {
  if (act == "nan") printf "%12.5f            NaN\n", at > "fort.7"
  else printf "%12.5f%15.5E\n", at, continuum(at) * dip(at, 4861.3, logg, 0.5) * dip(at, 4471.5, 1, abundance / (0.1 + 2 * abundance)) > "fort.7"
}
