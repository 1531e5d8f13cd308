import { zipSync } from "fflate";
import { z } from "zod";
import type { RunArchive } from "../../engines/engine.js";
import { type Rungs, rungsSchema } from "../../engines/tlusty/solve/next-run.js";
import { type Attempt, attemptSchema } from "../../shared/domain/model-result.js";
import type { PointRecord } from "../../shared/domain/records.js";
import type { Job, Outcome, OutputFile } from "../stage.js";

/** The starting models that a climb keeps between its runs. */
export type Kept = "latest" | "origin" | "sketch" | "stone";

const keptSchema = z.object({
  attempts: z.array(attemptSchema).default([]),
  /** Absent after a failure, so that the next try climbs afresh. */
  climb: z.object({ first: z.number(), rungs: rungsSchema }).optional(),
});

/** All that has been tried on a point, by this worker and any before it. */
export class Journal {
  readonly attempts: Attempt[];
  rungs: Rungs;
  cpuS: number;
  private readonly first: number;
  private files: OutputFile[];
  private readonly models = new Map<Kept, Uint8Array>();

  constructor(private readonly job: Job<PointRecord>) {
    const { attempts, climb } = keptSchema.parse(job.progress?.data ?? {});
    this.attempts = attempts;
    this.first = climb?.first ?? attempts.length;
    this.rungs = climb?.rungs ?? [];
    this.cpuS = job.progress?.cpu_s ?? 0;
    this.files = job.progress?.files ?? [];
  }

  /** The runs of this climb that came to an end of their own. */
  get finished(): Attempt[] {
    return this.attempts
      .slice(this.first)
      .filter(({ verdict }) => verdict.converged || verdict.symptom !== "interrupted");
  }

  add(attempt: Attempt, scene?: RunArchive): void {
    const name = `${this.attempts.length + 1}-${attempt.step}.zip`;
    if (scene) this.files.push({ name, content: zipSync(scene, { level: 1 }) });
    this.attempts.push({ ...attempt, ...(scene && { scene: name }) });
    this.cpuS += attempt.cpu_s;
  }

  has(model: Kept): boolean {
    return this.files.some(({ name }) => name === `${model}.7`);
  }

  setFile(name: string, content: Uint8Array | undefined): void {
    this.files = this.files.filter((file) => file.name !== name);
    if (content) this.files.push({ name, content });
  }

  keep(model: Kept, content: Uint8Array | undefined): void {
    this.setFile(`${model}.7`, content);
    if (content) this.models.set(model, content);
  }

  file(model: Kept): OutputFile {
    const file = this.files.find(({ name }) => name === `${model}.7`);
    if (!file) throw new Error(`The checkpoint lacks ${model}.7.`);
    return file;
  }

  async read(model: Kept): Promise<Uint8Array> {
    const file = this.file(model);
    return this.models.get(model) ?? ("content" in file ? file.content : this.job.services.read(file));
  }

  async save(): Promise<void> {
    const data = { attempts: this.attempts, climb: { first: this.first, rungs: this.rungs } };
    this.files = await this.job.save({ data, cpu_s: this.cpuS, files: this.files });
  }

  /** The attempts with their scenes and diagnostics, but not the models that only the climb needed. */
  close(data: Record<string, unknown> = {}, more: OutputFile[] = []): Outcome {
    const files = [...this.files.filter(({ name }) => !name.endsWith(".7")), ...more];
    return { data: { ...data, attempts: this.attempts }, cpu_s: this.cpuS, files };
  }
}
