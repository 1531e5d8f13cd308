import { z } from "zod";

export const mediumSchema = z.enum(["vacuum", "air"]);
export type Medium = z.infer<typeof mediumSchema>;

/** Wavelengths in Å, strictly rising; flux and continuum are the surface flux 4πH_λ in erg/s/cm²/Å. */
export interface Spectrum {
  wavelength: Float64Array;
  flux: Float64Array;
  continuum: Float64Array;
}
