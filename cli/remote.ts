import { Option } from "commander";
import type { ApiClient } from "../shared/api/client.js";
import type { Role } from "../shared/api/schemas.js";
import { InputError } from "../shared/runtime/errors.js";
import { readSettings } from "../shared/runtime/settings.js";

export interface ServerFlag {
  server?: string | undefined;
}

/** How long a server may take over a command whose work grows with the grid. */
export const LONG_WAIT = { waitMs: 570_000 };

export function serverOption(): Option {
  return new Option("--server <url>", "go through this server, with the token in STARGRID_TOKEN");
}

/** This machine's own generated token is never sent: the URL may be anyone's. */
export async function connect(url: string, role: Role): Promise<ApiClient> {
  const { checkToken } = await import("../shared/api/schemas.js");
  const { ApiClient } = await import("../shared/api/client.js");
  const variable = [`STARGRID_${role.toUpperCase()}_TOKEN`, "STARGRID_TOKEN"].find(
    (name) => process.env[name],
  );
  if (!variable) {
    throw new InputError(
      `--server needs a token in STARGRID_TOKEN. On the server, "stargrid token ${role}" prints it.`,
    );
  }
  return new ApiClient(url, checkToken(String(process.env[variable]), variable), readSettings().deadlineMs);
}

export function gridPath(name: string): string {
  // A URL would take these for steps along its path.
  if (/^\.{0,2}$/.test(name)) throw new InputError(`No grid is named "${name}".`);
  return `/api/grids/${encodeURIComponent(name)}`;
}

/** Words that `parseParamFilter` has accepted, as a URL's query. */
export function filterQuery(words: string[]): Record<string, string> {
  return Object.fromEntries(words.map((word) => word.split("=")));
}
