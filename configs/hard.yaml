# 60 widely spaced models, from helium-poor to helium-dominated. The benchmark of convergence.
name: hard
axes:
  teff: { from: 20000, to: 60000, step: 10000 }
  logg: [5.0, 5.75, 6.5]
  loghe: [-4, 0, 1, 2]
