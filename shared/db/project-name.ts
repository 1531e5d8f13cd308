import type { MongoClient } from "mongodb";
import { errorCode } from "../runtime/errors.js";
import type { Settings } from "../runtime/settings.js";
import { readMeta } from "./format.js";

const UNAUTHORIZED = 13;
/** MongoDB's own databases. A URL names one only to say where its user is defined. */
const RESERVED = /^(admin|local|config|\$external)$/i;

/**
 * The project's name is STARGRID_PROJECT, or else the database in the MongoDB URL, or else the default. Version 0.1
 * ignored the URL's database. So if it left grids in the default project, and the URL's database has no project,
 * those grids are the user's and the default stays.
 */
export async function projectName(client: MongoClient, settings: Settings): Promise<string> {
  const { project, projectIsDefault, mongoUrl } = settings;
  const named = client.options.dbName;
  // Without a name in the URL the driver gives "test".
  const urlNamesOne =
    mongoUrl !== undefined && /^[^/]*\/\/[^/?]*\/[^?]/.test(mongoUrl) && !RESERVED.test(named);
  if (!projectIsDefault || !urlNamesOne || named === project) return project;
  const metaOf = (name: string) =>
    readMeta(client.db(name)).catch((error) =>
      errorCode(error) === UNAUTHORIZED ? null : Promise.reject(error),
    );
  if (await metaOf(named)) return named;
  const old = await metaOf(project);
  if (!old || old.first_format !== undefined || !(await client.db(project).collection("grids").findOne()))
    return named;
  const { log } = await import("../runtime/log.js");
  log.warn(
    `using the database "${project}", where stargrid 0.1 stored its grids, and not "${named}" of STARGRID_MONGO_URL. Set STARGRID_PROJECT to ${project} to keep to it, or to ${named} to start a separate project.`,
  );
  return project;
}
