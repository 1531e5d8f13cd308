import { createReadStream } from "node:fs";
import { mkdir, mkdtemp, readdir, readlink, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { engineWith } from "../../engines/registry.js";
import { counted } from "../../shared/domain/counted.js";
import { sha256OfFile } from "../../shared/domain/digest.js";
import { FileCache } from "../../shared/files/file-cache.js";
import { diskSpace } from "../../shared/runtime/disk-space.js";
import { messageOf } from "../../shared/runtime/errors.js";
import { leftByDeadProcesses } from "../../shared/runtime/process-mark.js";
import { deadScratchFolders } from "../../shared/runtime/scratch.js";
import type { Settings } from "../../shared/runtime/settings.js";
import { BY_MEND, type Finding, some } from "./finding.js";

/** A metal-line model writes some hundreds of MB. */
const LITTLE_SPACE_MB = 500;
const TRIAL_MS = 10_000;

/** The home and scratch folders can be written, and have room. */
export async function checkFolders({ home, scratch }: Settings): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, folder] of Object.entries({ STARGRID_HOME: home, STARGRID_SCRATCH: scratch })) {
    const advice = `Free some space or mend the folder, or set ${name} to another.`;
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await rm(await mkdtemp(join(folder, "stargrid-doctor-")), { recursive: true });
      const freeMb = Math.floor((await diskSpace(folder)).freeBytes / 2 ** 20);
      if (freeMb < LITTLE_SPACE_MB)
        findings.push({
          level: freeMb > 0 ? "note" : "fault",
          problem: `${folder} has ${freeMb} MB free.`,
          advice,
        });
    } catch (error) {
      findings.push({ level: "fault", problem: `Cannot write in ${folder}: ${messageOf(error)}`, advice });
    }
  }
  return findings;
}

/** The installation is complete, and its programs start from the cache, as a worker would start them. */
export async function checkInstallation(settings: Settings): Promise<Finding[]> {
  if (settings.tlusty === undefined) {
    const advice = "Only the first submission of a TLUSTY grid needs it. Workers and the lte engine do not.";
    return [{ level: "note", problem: "TLUSTY is not set.", advice }];
  }
  try {
    const { installation } = await engineWith("installation");
    for (const [name, path] of Object.entries(await installation.list(settings.tlusty))) {
      if (!installation.programs.includes(name)) continue;
      const file = { name, id: "", length: (await stat(path)).size, sha256: await sha256OfFile(path) };
      const files = await new FileCache(settings.home, () => createReadStream(path)).paths([file]);
      const limits = { signal: AbortSignal.timeout(TRIAL_MS), silenceMs: TRIAL_MS };
      await installation.selfTest(name, { settings: {}, files, scratch: settings.scratch, ...limits });
    }
    return [];
  } catch (error) {
    const advice =
      "Mend the installation, or set TLUSTY to another. STARGRID_HOME must allow programs to run.";
    return [{ level: "fault", problem: messageOf(error), advice }];
  }
}

/** No dead worker has left a program, a scratch folder or a result behind. */
export async function checkLeftovers({ home, scratch }: Settings): Promise<Finding[]> {
  const findings: Finding[] = [];
  const folders = await deadScratchFolders(scratch);
  const pids = folders.length > 0 ? await processesIn(folders) : [];
  if (pids.length > 0) {
    const advice = `End them: kill -9 ${pids.join(" ")}`;
    findings.push({
      level: "fault",
      problem: `Programs that outlived their worker: ${pids.length}.`,
      advice,
    });
  }
  if (folders.length > 0) {
    findings.push({
      level: "fault",
      problem: `A dead worker left its scratch folder: ${some(folders)}.`,
      advice: `The project's next worker on this machine removes it, and so does ${BY_MEND}.`,
      mend: () => Promise.all(folders.map((folder) => rm(folder, { recursive: true, force: true }))),
    });
  }
  const outbox = join(home, "outbox");
  for (const pipeline of await readdir(outbox).catch(() => [])) {
    const { length } = await leftByDeadProcesses(join(outbox, pipeline));
    if (length === 0) continue;
    findings.push({
      level: "note",
      problem: `Finished results that wait in ${join(outbox, pipeline)}: ${counted(length)}.`,
      advice: "Their project's next worker on this machine delivers them.",
    });
  }
  return findings;
}

/** The processes that work within these folders. Only Linux tells. */
export async function processesIn(folders: string[]): Promise<string[]> {
  const pids = (await readdir("/proc").catch(() => [])).filter((name) => /^\d+$/.test(name));
  const places = await Promise.all(pids.map((pid) => readlink(`/proc/${pid}/cwd`).catch(() => "")));
  return pids.filter((_, i) => folders.some((folder) => places[i]?.startsWith(`${folder}/`)));
}
