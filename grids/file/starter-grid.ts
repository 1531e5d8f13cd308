import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { type EngineName, gridNameSchema } from "../../shared/domain/grid-spec.js";
import { packagePath } from "../../shared/runtime/package-root.js";

const TLUSTY_SETTINGS = `
# model:
#   atoms: hhe                 # or hhecno; or, in its place, template: my.5
#   start: auto                # auto: from neighbours; cold: the cold chain first; seed: never cold
#   keywords: {ND: 70}         # TLUSTY keywords for every step

# overrides:                   # keywords for part of the grid
#   - where: {teff: {min: 34000}}
#     keywords: {NITER: 50}
`;
const LINE_LIST = "  # linelist: lines.dat        # relative to this file; without it, H and He lines only\n";

/** The text of a small grid file that shows the common settings. */
export function starterGrid(wantedName: string, engine: EngineName): string {
  const name = gridNameSchema.safeParse(wantedName).data ?? "grid";
  return `# yaml-language-server: $schema=${pathToFileURL(packagePath("configs", "grid.schema.json"))}

# Running a changed file under the same name computes only what changed.
name: ${stringify(name, { lineWidth: 0 })}
# tlusty: NLTE models from the installation that $TLUSTY names. lte: the built-in engine.
engine: ${engine}

# The grid holds every combination. An axis is a number, a list, or a range with both ends included.
axes:
  teff: {from: 30000, to: 34000, step: 2000}   # K
  logg: [5.4, 5.6]                             # log10 of cm/s²
  loghe: -2                                    # log10 n(He)/n(H)

# points:                      # single points, beside or in place of the axes
#   - {teff: 31500, logg: 5.45, loghe: -1.8}

# exclude:                     # leaves out the points that meet all conditions of an entry
#   - {teff: {min: 34000}, logg: {max: 5.4}}

# priority: 0                  # among grids, higher runs first
${engine === "tlusty" ? TLUSTY_SETTINGS : ""}
# Without this section the grid ends at its models.
spectrum:
  range: [3800, 6800]          # Å
  medium: vacuum               # or air
${engine === "tlusty" ? LINE_LIST : ""}`;
}
