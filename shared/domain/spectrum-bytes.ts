// The dashboard bundles this file, so it imports no schema.
import type { Spectrum } from "./spectrum.js";

/** The stored form: the three arrays one after the other, as little-endian doubles. */
export function encodeSpectrum({ wavelength, flux, continuum }: Spectrum): Uint8Array {
  return Buffer.concat(
    [wavelength, flux, continuum].map((column) =>
      Buffer.from(column.buffer, column.byteOffset, column.byteLength),
    ),
  );
}

export function decodeSpectrum(bytes: Uint8Array): Spectrum {
  const values = new Float64Array(new Uint8Array(bytes).buffer);
  const samples = values.length / 3;
  return {
    wavelength: values.subarray(0, samples),
    flux: values.subarray(samples, 2 * samples),
    continuum: values.subarray(2 * samples),
  };
}
