# 48 hot subdwarfs with the built-in engine, which needs no TLUSTY. `npm start` runs it.
name: quickstart
engine: lte
axes:
  teff: { from: 20000, to: 55000, step: 5000 } # K
  logg: [5.0, 5.5, 6.0] # cgs
  loghe: [-3, -1] # log10 n(He)/n(H)
spectrum:
  range: [3800, 6800] # Å
