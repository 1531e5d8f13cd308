# 75 B star models, in which hydrogen has masers.
name: bstars
axes:
  teff: { from: 20000, to: 28000, step: 2000 }
  logg: { from: 3.5, to: 4.5, step: 0.25 }
  loghe: [-1.3, -1.0, -0.7]
