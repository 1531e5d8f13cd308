# 84 O star models of hydrogen and helium. A check that what speeds up sdb.yaml holds for other stars.
name: ostars
axes:
  teff: { from: 32000, to: 44000, step: 2000 }
  logg: { from: 4.0, to: 4.6, step: 0.2 }
  loghe: [-1.2, -1.0, -0.8]
