# 84 O star models: checks that tuning on sdb.yaml carries over.
name: ostars
axes:
  teff: { from: 32000, to: 44000, step: 2000 }
  logg: { from: 4.0, to: 4.6, step: 0.2 }
  loghe: [-1.2, -1.0, -0.8]
