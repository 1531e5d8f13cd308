# 12 helium-rich hot subdwarf models.
name: helium-rich
axes:
  teff: [39000, 42000, 45000]
  logg: [5.6, 5.8]
  loghe: [1.5, 2]
