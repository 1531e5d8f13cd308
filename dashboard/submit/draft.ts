import { Cell } from "../shell/cell.js";

export interface Draft {
  text: string;
  /** The hash of each uploaded file, by its own name. */
  uploads: Record<string, string>;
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

const KEY = "stargrid.drafts";

/** Unsent work by the grid that it edits ("" for a new one). It outlasts a reload and a look at another view. */
export const drafts = new Cell(new Map<string, Draft>(JSON.parse(sessionStorage.getItem(KEY) ?? "[]")));

export function keepDraft(grid: string, draft: Draft | undefined): void {
  const next = new Map(drafts.value);
  if (draft) next.set(grid, draft);
  else next.delete(grid);
  drafts.set(next);
  try {
    sessionStorage.setItem(KEY, JSON.stringify([...next]));
  } catch {
    // A draft past the browser's quota lasts as long as the page.
  }
}

/** A browser tells a file's name but not its folder, so an upload also stands for each path that ends in its name. */
export function filesOf({ text, uploads }: Draft): Record<string, string> {
  const paths = text.split(/[\s"',[\]{}]+/).filter((word) => word.includes("/"));
  const known = new Map(Object.entries(uploads));
  const aliases = paths.flatMap((path) => {
    const hash = known.get(path.slice(path.lastIndexOf("/") + 1));
    return hash ? [[path, hash]] : [];
  });
  return { ...uploads, ...Object.fromEntries(aliases) };
}
