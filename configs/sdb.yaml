# 112 hot subdwarf models with optical spectra. The benchmark of speed.
name: sdb
axes:
  teff: { from: 28000, to: 40000, step: 2000 }
  logg: { from: 5.2, to: 5.8, step: 0.2 }
  loghe: { from: -3, to: -1.5, step: 0.5 }
spectrum:
  range: [3800, 6800]
