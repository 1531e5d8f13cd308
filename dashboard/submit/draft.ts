import type { GridInputs } from "../../grids/submit/revisions.js";
import { signInError, token } from "../api/token.js";
import { Observable } from "../shell/observable.js";

/** A grid file as it is being edited. `revision` and `files` are those of the grid that it began as. */
export interface Draft extends Omit<GridInputs, "revision"> {
  revision?: number;
  /** The hash of each attached file, by its name. */
  attachments: Record<string, string>;
}

export const STARTER = `name: my-grid
engine: lte                  # built in; tlusty gives NLTE models

# The grid holds every combination of the axes.
axes:
  teff: {from: 30000, to: 36000, step: 2000}   # K
  logg: [5.4, 5.6, 5.8]                        # log10 of cm/s²
  loghe: -2                                    # log10 n(He)/n(H)

# exclude:
#   - {teff: {min: 36000}, logg: {max: 5.4}}

# Without this section the grid ends at its models.
spectrum:
  range: [3800, 6800]        # Å
  medium: vacuum             # or air
`;

const KEY = "stargrid.edits";

/** Unsent drafts, by the grid that they edit ("" for a new one). They survive a reload and a change of view. */
export const drafts = new Observable(new Map<string, Draft>(JSON.parse(sessionStorage.getItem(KEY) ?? "[]")));

// Signing out discards the drafts. A token that the server refuses also ends the session, but keeps them.
token.listen(() => {
  if (token.value !== null || signInError.value) return;
  drafts.set(new Map());
  sessionStorage.removeItem(KEY);
});

export function keepDraft(grid: string, draft: Draft | undefined): void {
  const next = new Map(drafts.value);
  if (draft) next.set(grid, draft);
  else next.delete(grid);
  drafts.set(next);
  try {
    sessionStorage.setItem(KEY, JSON.stringify([...next]));
  } catch {
    // A draft that exceeds the browser's quota is kept until the page is reloaded.
  }
}
