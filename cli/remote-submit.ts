import { createReadStream } from "node:fs";
import pMap from "p-map";
import type { Submitted } from "../grids/submit/change-schema.js";
import type { ServerCheckReport } from "../grids/submit/check-report.js";
import type { SentGrid } from "../grids/submit/sent-grid.js";
import { prepareLocalFile } from "../grids/submit/submit.js";
import { tryPrograms } from "../grids/submit/try-programs.js";
import type { Upload } from "../grids/submit/uploads.js";
import type { ApiClient } from "../shared/api/client.js";
import { counted } from "../shared/domain/counted.js";
import { sha256OfFile } from "../shared/domain/digest.js";
import { InputError } from "../shared/runtime/errors.js";
import { readSettings } from "../shared/runtime/settings.js";
import type { YesFlag } from "./confirm.js";
import { LONG_WAIT } from "./remote.js";
import { reviewChanges } from "./review-changes.js";
import { printWarnings } from "./warnings.js";

type Paths = Record<string, string>;

/** Checks a grid here and on the server, after uploading this machine's installation and every file that it reads. */
export async function sendForCheck(client: ApiClient, path: string) {
  const settings = readSettings();
  const { text, installation, checked } = await prepareLocalFile(path, settings.tlusty);
  const untried = installation ? await tryPrograms(checked, settings) : [];
  const sent: SentGrid = {
    text,
    file_name: path,
    files: await uploadFiles(client, checked.inputFiles),
    installation: installation && (await uploadFiles(client, installation)),
  };
  const report = await client.call<ServerCheckReport>("POST", "/api/check", { ...LONG_WAIT, json: sent });
  return { sent, report: { ...report, warnings: [...report.warnings, ...untried] } };
}

export async function submitThrough(client: ApiClient, path: string, flags: YesFlag): Promise<Submitted> {
  const { sent, report } = await sendForCheck(client, path);
  printWarnings(report.warnings);
  await reviewChanges(report.grid, report, flags);
  return client.call("POST", "/api/grids", { ...LONG_WAIT, json: sent });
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
    const sending = { ...LONG_WAIT, content: createReadStream(path) };
    if ((await client.call<Upload>("POST", "/api/uploads", sending)).sha256 !== hash)
      throw new InputError(`${path} changed while it was being sent. Run the command again.`);
  };
  await pMap(toSend, send, { concurrency: 4 });
  return Object.fromEntries(files.map(({ name, hash }) => [name, hash]));
}
