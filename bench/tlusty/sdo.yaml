# 75 hot, helium-rich subdwarf models.
name: sdo
axes:
  teff: { from: 42000, to: 54000, step: 3000 }
  logg: { from: 5.4, to: 6.2, step: 0.2 }
  loghe: [-1, -0.5, 0]
