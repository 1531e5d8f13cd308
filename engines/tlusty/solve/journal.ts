import { z } from "zod";
import {
  type Attempt,
  attemptSchema,
  type UnfinishedRun,
  unfinishedRunSchema,
} from "../../../shared/domain/model-result.js";
import type { RunArchive, Solution, SolveFile, SolveRequest } from "../../engine.js";
import { type Taken, takenSchema } from "./next-run.js";
import type { Kept } from "./plan.js";

/** The names are stored with a point's progress. */
const KEPT_FILES: Record<Kept, string> = {
  latest: "latest.7",
  origin: "origin.7",
  coarse: "sketch.7",
  continuation: "stone.7",
  unfinished: "unfinished.7",
};

const savedSchema = z.object({
  attempts: z.array(attemptSchema).default([]),
  /** Absent after a failure, so that a retry begins with the first strategy. `first` is an index into `attempts`. */
  solve: z.object({ first: z.number(), taken: takenSchema }).optional(),
  unfinished: unfinishedRunSchema.optional(),
});

/** All that has been tried on a point, by this worker and any before it, and the models kept between runs. */
export class Journal {
  readonly attempts: Attempt[];
  taken: Taken;
  cpuS: number;
  unfinished: UnfinishedRun | undefined;
  private readonly first: number;
  private files: SolveFile[];
  private readonly models = new Map<Kept, Uint8Array>();

  constructor(private readonly request: SolveRequest) {
    const { attempts, solve, unfinished } = savedSchema.parse(request.progress?.data ?? {});
    this.attempts = attempts;
    this.unfinished = unfinished;
    this.first = solve?.first ?? attempts.length;
    this.taken = solve?.taken ?? [];
    this.cpuS = request.progress?.cpu_s ?? 0;
    this.files = request.progress?.files ?? [];
  }

  /** The runs of this solve that were not interrupted. */
  get finished(): Attempt[] {
    return this.attempts
      .slice(this.first)
      .filter(({ verdict }) => verdict.converged || verdict.symptom !== "interrupted");
  }

  add(attempt: Attempt, archive?: RunArchive): void {
    const name = `${this.attempts.length + 1}-${attempt.step}.zip`;
    if (archive) this.files.push({ name, archive });
    this.attempts.push({ ...attempt, ...(archive && { scene: name }) });
    this.cpuS += attempt.cpu_s;
  }

  has(model: Kept): boolean {
    return this.files.some(({ name }) => name === KEPT_FILES[model]);
  }

  setFile(name: string, content: Uint8Array | undefined): void {
    this.files = this.files.filter((file) => file.name !== name);
    if (content) this.files.push({ name, content });
  }

  keep(model: Kept, content: Uint8Array | undefined): void {
    this.setFile(KEPT_FILES[model], content);
    if (content) this.models.set(model, content);
  }

  file(model: Kept): SolveFile {
    const file = this.files.find(({ name }) => name === KEPT_FILES[model]);
    if (!file) throw new Error(`The saved progress lacks ${KEPT_FILES[model]}.`);
    return file;
  }

  async read(model: Kept): Promise<Uint8Array> {
    const file = this.file(model);
    const content = this.models.get(model) ?? ("id" in file && (await this.request.read(file)));
    if (!content) throw new Error(`${file.name} is neither stored nor in memory.`);
    return content;
  }

  async save(): Promise<void> {
    const { attempts, first, taken, unfinished } = this;
    const data = { attempts, solve: { first, taken }, ...(unfinished && { unfinished }) };
    this.files = await this.request.save({ data, cpu_s: this.cpuS, files: this.files });
  }

  /** The attempts with their archives and diagnostics, but not the kept models. */
  close(data: Record<string, unknown> = {}, more: SolveFile[] = []): Solution {
    const kept = Object.values(KEPT_FILES);
    const files = [...this.files.filter(({ name }) => !kept.includes(name)), ...more];
    return { data: { ...data, attempts: this.attempts }, cpu_s: this.cpuS, files };
  }
}
