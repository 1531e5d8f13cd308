# One star of each kind, for testing the numerical choices.
name: stars
points:
  - { teff: 18000, logg: 4.0, loghe: -1 }
  - { teff: 27000, logg: 3.8, loghe: -1 }
  - { teff: 40000, logg: 4.0, loghe: -1 }
  - { teff: 33000, logg: 5.7, loghe: -1.5 }
  - { teff: 45000, logg: 5.8, loghe: 0 }
  - { teff: 42000, logg: 5.8, loghe: 2 }
  - { teff: 60000, logg: 7.5, loghe: -2 }
