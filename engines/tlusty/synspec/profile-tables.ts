import { readFile } from "node:fs/promises";
import type { Params } from "../../../shared/domain/params.js";
import type { Atmosphere } from "../input/atmosphere-file.js";
import { HELIUM_TABLE, HOTTEST_FOR_TABLE, heliumTableUpTo } from "./helium-table.js";
import { extendedIonizedHeliumTable, IONIZED_HELIUM_TABLE, LOG_ELECTRONS } from "./ionized-helium-table.js";
import { electronsAbove } from "./layers.js";
import { LYMAN_TABLES, satelliteWeight, weightedSatellites } from "./satellites.js";
import type { SynspecSettings } from "./settings.js";

/** The wings of He II lines form down to this multiple of Teff. */
const DEEPEST_IONIZED_HELIUM = 1.2;

/** The tables of line profiles that this model needs in place of the installation's, by name. */
export async function ownProfileTables(
  { corrections, satellitesByModel }: SynspecSettings,
  atmosphere: Atmosphere,
  params: Params,
  files: Record<string, string>,
): Promise<Record<string, string>> {
  const tables: Record<string, string> = {};
  const replace = async (name: string, change: (text: string) => string | undefined) => {
    const text = files[name] && change(await readFile(files[name], "latin1"));
    if (text) tables[name] = text;
  };
  const ofNeutral = electronsAbove(atmosphere, Math.min(params.teff, HOTTEST_FOR_TABLE));
  const hasHelium = "loghe" in params;
  if (hasHelium) await replace(HELIUM_TABLE, (text) => heliumTableUpTo(text, ofNeutral));
  const ofIonized = electronsAbove(atmosphere, DEEPEST_IONIZED_HELIUM * params.teff);
  if (corrections.includes("ionizedHeliumTable") && hasHelium && ofIonized > 10 ** LOG_ELECTRONS.given)
    await replace(IONIZED_HELIUM_TABLE, extendedIonizedHeliumTable);
  const weight = satellitesByModel ? satelliteWeight(params) : 0;
  if (weight > 0 && weight < 1)
    for (const name of LYMAN_TABLES) await replace(name, (text) => weightedSatellites(text, weight));
  return tables;
}
