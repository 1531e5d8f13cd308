# 12 points, none within reach of another: seeds must not cost more than they save.
name: sparse
axes:
  teff: [25000, 45000, 80000]
  logg: [5.5, 7.0]
  loghe: [-3, 0]
