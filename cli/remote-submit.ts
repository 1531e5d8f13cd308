import { createReadStream } from "node:fs";
import pMap from "p-map";
import type { InputFiles } from "../engines/engine.js";
import { localInputs, readGridFile } from "../grids/submit/check.js";
import type { SentGrid } from "../grids/submit/sent-grid.js";
import { prepareSubmission, type Submitted } from "../grids/submit/submit.js";
import type { Upload } from "../grids/submit/uploads.js";
import type { ApiClient } from "../shared/api/client.js";
import { counted } from "../shared/domain/counted.js";
import { sha256OfFile } from "../shared/domain/digest.js";
import { InputError } from "../shared/runtime/errors.js";
import { readSettings } from "../shared/runtime/settings.js";
import { PATIENT } from "./remote.js";
import { printWarnings } from "./warnings.js";

type Paths = Record<string, string>;

/** Checks a grid here, and sends it with every file that the check read, and with this machine's installation. */
export async function submitThrough(client: ApiClient, path: string): Promise<Submitted> {
  const { tlusty } = readSettings();
  const text = await readGridFile(path);
  const { locate, installed } = localInputs(path, tlusty);
  const own: Paths = {};
  const used: Paths = {};
  const inputs: InputFiles = {
    locate: noting(own, locate),
    ...(installed && { installed: noting(used, installed) }),
  };
  const { installation, checked } = await prepareSubmission(text, path, inputs, tlusty);
  printWarnings(checked.warnings);
  const sent: SentGrid = {
    text,
    file_name: path,
    files: await uploadFiles(client, own),
    installation: installation && (await uploadFiles(client, { ...installation, ...used })),
  };
  return client.call("POST", "/api/grids", { ...PATIENT, json: sent });
}

export function noting(found: Paths, find: InputFiles["locate"]): InputFiles["locate"] {
  return async (name) => {
    const path = await find(name);
    if (path !== undefined) found[name] = path;
    return path;
  };
}

/** Sends those of the files that the server lacks. Returns each name's hash. */
export async function uploadFiles(client: ApiClient, paths: Paths): Promise<Record<string, string>> {
  const hashed = async ([name, path]: [string, string]) => ({ name, path, hash: await sha256OfFile(path) });
  const files = await pMap(Object.entries(paths), hashed, { concurrency: 4 });
  const pathOf = new Map(files.map(({ hash, path }) => [hash, path]));
  const { missing } = await client.call<{ missing: string[] }>("POST", "/api/uploads/missing", {
    json: { hashes: [...pathOf.keys()] },
  });
  const wanted = new Set(missing);
  const toSend = [...pathOf].filter(([hash]) => wanted.has(hash));
  if (toSend.length > 0) console.error(`Files to upload: ${counted(toSend.length)}.`);
  const send = async ([hash, path]: [string, string]) => {
    const sending = { ...PATIENT, content: createReadStream(path) };
    if ((await client.call<Upload>("POST", "/api/uploads", sending)).sha256 !== hash)
      throw new InputError(`${path} changed while it was being sent. Run the command again.`);
  };
  await pMap(toSend, send, { concurrency: 4 });
  return Object.fromEntries(files.map(({ name, hash }) => [name, hash]));
}
