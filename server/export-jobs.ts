import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Response } from "express";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { exportReportSchema } from "../export/export-grid.js";
import type { Watch } from "../export/options.js";
import { allows, type Role } from "../shared/api/schemas.js";
import { zipFolder } from "../shared/files/zip.js";
import { diskSpace } from "../shared/runtime/disk-space.js";
import { NotFoundError } from "../shared/runtime/errors.js";
import type { Settings } from "../shared/runtime/settings.js";
import { describeError, Refusal } from "./refusal.js";
import { sendChunks } from "./send-file.js";

const MOST_RUNNING = 4;
const MOST_KEPT = 12;
const IDLE_MS = 600_000;
const LINK_MS = 60_000;
const MOST_LINKS = 1000;
/** The local database lies on the same disk, and MongoDB ends when it cannot write. */
const SPARE_DISK_BYTES = 2 ** 29;
const DISK_CHECK_MS = 200;

export const exportStatusSchema = z.object({
  id: z.string(),
  state: z.enum(["running", "done", "failed"]),
  done: z.number(),
  total: z.number(),
  error: z.string().optional(),
  file_name: z.string().optional(),
  report: exportReportSchema.omit({ path: true }).optional(),
});
export type ExportStatus = z.infer<typeof exportStatusSchema>;

/** Writes a file or a folder inside `folder`, and says which. */
export type Produce = (
  folder: string,
  watch: Watch,
) => Promise<{ path: string; report?: ExportStatus["report"] }>;

interface Job {
  /** The role of the token that started it. */
  owner: Role;
  status: ExportStatus;
  result: Promise<{ path: string; isFolder: boolean }>;
  controller: AbortController;
  downloads: number;
  idle: NodeJS.Timeout;
}

/** Exports being written to this machine's disk, or waiting there to be fetched. An unused one expires. */
export class ExportJobs {
  readonly folder: string;
  private readonly jobs = new Map<string, Job>();
  private readonly links = new LRUCache<string, string>({ max: MOST_LINKS, ttl: LINK_MS });

  constructor(
    { home }: Settings,
    private readonly spareDiskBytes = SPARE_DISK_BYTES,
  ) {
    this.folder = join(home, "exports");
  }

  start(produce: Produce, owner: Role): ExportStatus {
    this.makeRoom(owner);
    const status: ExportStatus = { id: randomUUID(), state: "running", done: 0, total: 0 };
    const controller = new AbortController();
    const result = this.write(status, produce, controller.signal);
    result.catch((error) => {
      if (!controller.signal.aborted)
        Object.assign(status, { state: "failed", error: describeError(error).error });
    });
    const idle = setTimeout(() => (job.downloads > 0 ? idle.refresh() : this.remove(status.id)), IDLE_MS);
    const job: Job = { owner, status, result, controller, downloads: 0, idle };
    this.jobs.set(status.id, job);
    return status;
  }

  /** Waits up to `waitMs` for the export to end. */
  async status(id: string, waitMs: number): Promise<ExportStatus> {
    const { status, result } = this.find(id);
    await Promise.race([
      result.catch(() => {}),
      new Promise((resolve) => setTimeout(resolve, waitMs).unref()),
    ]);
    return status;
  }

  /** Sends the file, or the folder as a zip, once it is written; or throws what the export threw. */
  async send(id: string, response: Response, gone: AbortSignal): Promise<void> {
    const job = this.find(id);
    job.downloads++;
    try {
      const { path, isFolder } = await job.result;
      response.attachment(job.status.file_name).type(isFolder ? "zip" : "bin");
      if (!isFolder) response.set("Content-Length", String((await stat(path)).size));
      await sendChunks(response, isFolder ? zipFolder(path) : createReadStream(path), gone);
    } finally {
      job.downloads--;
    }
  }

  /** A browser's own download can carry no header. The ticket opens this one export, once, within a minute. */
  issueTicket(id: string): string {
    this.find(id);
    const ticket = randomUUID();
    this.links.set(ticket, id);
    return ticket;
  }

  redeemTicket(ticket: string): string {
    const id = this.links.get(ticket);
    if (!id) throw new NotFoundError("This link has been used, or has expired. Export again.");
    this.links.delete(ticket);
    return id;
  }

  /** Removes an export at a client's request. */
  async discard(id: string, role: Role): Promise<void> {
    const owner = this.jobs.get(id)?.owner;
    if (owner && !allows(role, owner))
      throw new Refusal(
        "forbidden",
        `The ${owner} token started this export, and the ${role} token cannot delete it.`,
      );
    await this.remove(id);
  }

  async remove(id: string): Promise<void> {
    const job = this.jobs.get(id);
    if (!job) return;
    this.jobs.delete(id);
    clearTimeout(job.idle);
    job.controller.abort(new NotFoundError("The export was cancelled."));
    await job.result.catch(() => {});
    await rm(join(this.folder, id), { recursive: true, force: true }).catch(() => {}); // The periodic clean-up tries again.
  }

  async close(): Promise<void> {
    await Promise.all([...this.jobs.keys()].map((id) => this.remove(id)));
  }

  private async write(status: ExportStatus, produce: Produce, signal: AbortSignal): Job["result"] {
    const folder = join(this.folder, status.id);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const onProgress = (done: number, total: number) => Object.assign(status, { done, total });
    const diskFull = new AbortController();
    const checkDisk = async () => {
      if ((await diskSpace(folder)).freeBytes >= this.spareDiskBytes) return;
      diskFull.abort(
        new Refusal("busy", "The server's disk has no room for this export. Ask for less at a time."),
      );
    };
    await checkDisk();
    const timer = setInterval(() => checkDisk().catch(() => {}), DISK_CHECK_MS);
    const watch = { onProgress, signal: AbortSignal.any([signal, diskFull.signal]) };
    const { path, report } = await produce(folder, watch).finally(() => clearInterval(timer));
    const isFolder = (await stat(path)).isDirectory();
    Object.assign(status, { state: "done", report, file_name: basename(path) + (isFolder ? ".zip" : "") });
    return { path, isFolder };
  }

  /** Drops the oldest finished export if too many are kept, but none that this role could not delete. */
  private makeRoom(role: Role): void {
    const jobs = [...this.jobs.values()];
    const running = jobs.filter(({ status }) => status.state === "running").length;
    const oldest = jobs.find(
      ({ status, downloads, owner }) => status.state !== "running" && downloads === 0 && allows(role, owner),
    );
    const full = jobs.length >= MOST_KEPT;
    if (running >= MOST_RUNNING || (full && !oldest))
      throw new Refusal("busy", "The server is busy with other exports. Try again when one has ended.");
    if (full && oldest) void this.remove(oldest.status.id);
  }

  private find(id: string): Job {
    const job = this.jobs.get(id);
    if (!job)
      throw new NotFoundError("There is no such export: it has expired, or the server has restarted.");
    job.idle.refresh();
    return job;
  }
}
