# 75 models of the cool end of the extreme horizontal branch, on which nothing was tuned.
name: ehb
axes:
  teff: { from: 21000, to: 27000, step: 1500 }
  logg: { from: 4.9, to: 5.7, step: 0.2 }
  loghe: [-3, -2.5, -2]
