# 90 hot white dwarf models. A check that what speeds up sdb.yaml holds for other stars.
name: white-dwarfs
axes:
  teff: { from: 50000, to: 70000, step: 4000 }
  logg: { from: 7.0, to: 8.0, step: 0.25 }
  loghe: [-3, -2.5, -2]
