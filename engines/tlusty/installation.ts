import { readdir, readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { InputError } from "../../shared/runtime/errors.js";
import type { Installation } from "../installation.js";
import { programVersion } from "./version.js";

export const TLUSTY_PROGRAM = "tlusty/tlusty.exe";
export const SYNSPEC_PROGRAM = "synspec/synspec.exe";
const PROGRAMS = [TLUSTY_PROGRAM, SYNSPEC_PROGRAM];
/** Line lists and opacity tables beyond this are left out, unless a grid names them. */
const LARGEST_DATA_BYTES = 16 * 1024 * 1024;

const HOW_TO_INSTALL = `TLUSTY and SYNSPEC do not come with stargrid. Get them from their authors
(http://tlusty.oca.eu), compile them as their guide says, and set TLUSTY to
a folder that holds:
  ${TLUSTY_PROGRAM}
  ${SYNSPEC_PROGRAM}
  data/  (h1s16.dat, he1.dat, he2.dat and the other atomic data)
To try stargrid without them, put "engine: lte" in the grid file.`;

export const installation: Omit<Installation, "selfTest" | "trialRun"> = {
  programs: PROGRAMS,
  layout: `${PROGRAMS.join(", ")} and data/…`,
  mayHold: (name) => PROGRAMS.includes(name) || (name.startsWith("data/") && posix.normalize(name) === name),
  isListed: (name, bytes) => PROGRAMS.includes(name) || bytes <= LARGEST_DATA_BYTES,
  list: listInstallation,
};

/** The programs and the atomic data of an installation: relative name → path. Throws `InputError`. */
export async function listInstallation(dir: string | undefined): Promise<Record<string, string>> {
  if (dir === undefined) throw new InputError(`TLUSTY is not set. ${HOW_TO_INSTALL}`);
  const data = (await readdir(join(dir, "data")).catch(() => [])).sort().map((name) => `data/${name}`);
  const files: Record<string, string> = {};
  for (const name of [...PROGRAMS, ...data]) {
    const file = await stat(join(dir, name)).catch(() => undefined);
    if (file?.isFile() && installation.isListed(name, file.size)) files[name] = join(dir, name);
  }
  const missing = [
    ...PROGRAMS.filter((name) => !files[name]),
    ...(data.some((name) => files[name]) ? [] : ["data/"]),
  ];
  if (missing.length > 0) {
    throw new InputError(`TLUSTY is ${dir}, which lacks ${missing.join(" and ")}. ${HOW_TO_INSTALL}`);
  }
  return files;
}

export async function versionOf(tlustyPath: string | undefined): Promise<205 | 208 | undefined> {
  return tlustyPath === undefined ? undefined : programVersion("TLUSTY", await readFile(tlustyPath));
}
