import { counted } from "../../shared/domain/counted.js";
import type { Changes } from "./change-schema.js";

/** "2 new, 10 kept, 4 recomputed (spectra only), 0 removed". */
export function pointChangesText({ new: added, kept, recomputed, spectra_only, removed }: Changes): string {
  const share = spectra_only === recomputed ? "" : `${counted(spectra_only)} of them `;
  const spectra = spectra_only > 0 ? ` (${share}spectra only)` : "";
  return `${counted(added)} new, ${counted(kept)} kept, ${counted(recomputed)} recomputed${spectra}, ${counted(removed)} removed`;
}

/** "4 models and 1 spectrum"; empty if there are none. */
export function resultsText({ models, spectra }: Changes["retired"]): string {
  return [
    models > 0 && `${counted(models)} ${models === 1 ? "model" : "models"}`,
    spectra > 0 && `${counted(spectra)} ${spectra === 1 ? "spectrum" : "spectra"}`,
  ]
    .filter(Boolean)
    .join(" and ");
}
