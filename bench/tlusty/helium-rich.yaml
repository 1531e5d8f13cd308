# 36 helium-rich hot subdwarf models.
name: helium-rich
axes:
  teff: { from: 39000, to: 48000, step: 3000 }
  logg: [5.6, 5.8, 6.0]
  loghe: [1, 1.5, 2]
