import { ObjectId } from "mongodb";
import { readRecipe, summarizeRecipes } from "../shared/db/recipes.js";
import type { Store } from "../shared/db/store.js";
import type { ChannelRecord, FileRef, Recipe, SpectrumRequestRecord } from "../shared/domain/records.js";
import { seedFamiliesOf } from "../shared/domain/seeds.js";
import type { Claim } from "../shared/domain/stages.js";
import type { Content } from "../shared/files/file-store.js";
import { progressOf } from "../shared/queue/channel.js";
import { holding } from "../shared/queue/queue.js";
import { LostClaim } from "../shared/runtime/errors.js";
import { Refusal } from "./refusal.js";

/** A spectrum request also names its model's recipe and atmosphere. */
type HeldRecord = ChannelRecord & Partial<Pick<SpectrumRequestRecord, "recipe" | "files">>;

const isSame = (a: FileRef, b: FileRef) => a.id === b.id && a.sha256 === b.sha256 && a.length === b.length;

/** Of a model's files, only its atmospheres serve as seeds. */
export const isSeedFile = ({ name }: FileRef) => name.endsWith(".7");

/** The record on which a remote worker holds a claim, and so all that the worker may read and write. */
export class HeldWork {
  private constructor(
    private readonly store: Store,
    private readonly claim: Claim,
    readonly record: HeldRecord,
  ) {}

  /** Undefined if the claim is lost. */
  static async find(store: Store, claim: Claim): Promise<HeldWork | undefined> {
    const record = await store.queues[claim.stage].collection.findOne(holding([claim]));
    return record ? new HeldWork(store, claim, record) : undefined;
  }

  static async require(store: Store, claim: Claim): Promise<HeldWork> {
    const work = await HeldWork.find(store, claim);
    if (!work)
      throw new LostClaim(`This worker holds no claim on the ${claim.stage} record ${claim.rec_id}.`);
    return work;
  }

  async recipe(id: string): Promise<Recipe> {
    if (!this.recipeIds.includes(id)) throw this.refusal(`the recipe ${id}`);
    return readRecipe(this.store, id);
  }

  /** A late result may come from an earlier recipe, but never from other physics. A grid's outcome stores nothing. */
  async requireResultOf(id: string): Promise<void> {
    const wanted = this.record.next_recipe;
    if (id === wanted || this.claim.stage === "grid") return;
    const recipes = await summarizeRecipes(this.store, wanted ? [id, wanted] : []);
    const physics = recipes.get(id)?.physics;
    if (!wanted || !physics || physics !== recipes.get(wanted)?.physics)
      throw this.refusal(`the recipe ${id}`);
  }

  async requireSeedFamily(family: string): Promise<void> {
    if (!(await this.seedFamilies()).includes(family)) throw this.refusal(`seeds of the family ${family}`);
  }

  requireExpansionOf(grid: string): void {
    if (this.claim.stage !== "grid" || this.record._id !== grid)
      throw this.refusal(`adding points to ${grid}`);
  }

  /** The file is one of the record's, its checkpoint's, its recipes', its seeds' or the worker's own. */
  async requireReadable(file: FileRef): Promise<void> {
    const recipes = await this.store.recipes.find({ _id: { $in: this.recipeIds } }).toArray();
    const named = [this.record, progressOf(this.record), ...recipes].flatMap((owner) => owner?.files ?? []);
    if (named.some((other) => isSame(other, file)) || (await this.isSeed(file))) return;
    await this.requireOwn([file]);
  }

  /** The file's entry in GridFS notes the claim, so that any server can check a later outcome against it. */
  async upload(name: string, content: Content): Promise<FileRef> {
    const file = await this.store.files.write(name, content);
    await this.entries.updateOne({ _id: new ObjectId(file.id) }, { $set: this.uploadNote(file) });
    return file;
  }

  /** Each file was uploaded under this claim, or belongs to the record's checkpoint. */
  async requireOwn(files: FileRef[]): Promise<void> {
    const kept = progressOf(this.record)?.files ?? [];
    for (const file of files) {
      if (kept.some((other) => isSame(other, file))) continue;
      const entry = { _id: new ObjectId(file.id), length: file.length, ...this.uploadNote(file) };
      if (!(await this.entries.findOne(entry))) throw this.refusal(`the file ${file.name} (${file.id})`);
    }
  }

  private get entries() {
    return this.store.db.collection("fs.files");
  }

  private uploadNote({ sha256 }: FileRef) {
    return { "metadata.claim": `${this.claim.token} ${this.claim.rec_id}`, "metadata.sha256": sha256 };
  }

  private get recipeIds(): string[] {
    return [this.record.next_recipe, this.record.recipe].filter((id) => typeof id === "string");
  }

  private async seedFamilies(): Promise<string[]> {
    if (this.claim.stage !== "model") return [];
    const recipes = await summarizeRecipes(this.store, this.recipeIds);
    return [...recipes.values()].flatMap(seedFamiliesOf);
  }

  private async isSeed(file: FileRef): Promise<boolean> {
    const model = await this.store.models.findOne(
      { "files.id": file.id, family: { $in: await this.seedFamilies() } },
      { projection: { files: 1 } },
    );
    return model?.files.some((other) => isSame(other, file) && isSeedFile(other)) ?? false;
  }

  private refusal(what: string): Refusal {
    return new Refusal(
      "outside_claim",
      `The claim on this ${this.claim.stage} record does not cover ${what}.`,
    );
  }
}
