import { BSON, type Collection, type Document } from "mongodb";
import { Channel } from "../../shared/domain/records.js";
import { claimReady } from "../../shared/queue/claim.js";
import { groupBy, idsOf } from "../../shared/runtime/batches.js";
import { InputError } from "../../shared/runtime/errors.js";
import type { ChannelDeclaration } from "../declarations.js";
import { documentReader, valueAt } from "./fields.js";
import type { SourcePass } from "./source-pass.js";
import type { UnreadColumns } from "./unread-columns.js";
import { withSource } from "./with-source.js";

/** Marks the records of a stargrid project that its own next stage takes on `_ch001`. Only spectra have none. */
const HAS_OWN_STAGE = { next_recipe: { $exists: true }, model_id: { $exists: false } };

/** Feeds the ready records of another pipeline's output: claims them (1), then marks each done (2) or failed (3). */
export function readChannel(pass: SourcePass, declared: ChannelDeclaration): Promise<void> {
  return withSource(pass.store, declared, async (source) => {
    const reader = new ChannelReader(pass, declared, source);
    await reader.checkChannelIsFree();
    await reader.reopen();
    await reader.patrol();
    const unread = await pass.unreadColumns();
    for (let room = await pass.room(); room > 0 && (await reader.takeBatch(room, unread)); )
      room = await pass.room();
  });
}

class ChannelReader {
  private readonly channel: string;
  private readonly filter: Document;
  /** Written on each record that we close, so that we know it from another reader's. */
  private readonly reader: { name: string; first_revision: number };

  constructor(
    private readonly pass: SourcePass,
    private readonly declared: ChannelDeclaration,
    private readonly source: Collection,
  ) {
    const { _id, first_revision } = pass.grid;
    this.channel = declared.channel;
    this.filter = { $and: [declared.filter, this.channel === "_ch001" ? { $nor: [HAS_OWN_STAGE] } : {}] };
    this.reader = { name: `${pass.store.settings.project}/${_id}`, first_revision };
  }

  async checkChannelIsFree(): Promise<void> {
    const sample = await this.source.findOne({}, { projection: { next_recipe: 1, model_id: 1 } });
    if (this.channel !== "_ch001" || !sample || !("next_recipe" in sample) || "model_id" in sample) return;
    throw new InputError(
      `${this.source.namespace} belongs to a stargrid project whose next stage uses _ch001. Set "channel: _ch002", or another that is free.`,
    );
  }

  /** Frees what a deleted grid of this name took, and what this one refused under earlier settings. */
  async reopen(): Promise<void> {
    const { channel, reader, declared } = this;
    const { revision } = this.pass.grid;
    const { url_env, database, collection } = declared;
    const { state, save } = await this.pass.position<{ revision: number }>(
      url_env,
      database,
      collection,
      channel,
    );
    if (state?.revision === revision) return;
    await this.source.updateMany(
      {
        [`${channel}_reader.name`]: reader.name,
        $or: [
          { [channel]: Channel.Failed },
          { [channel]: Channel.Done, [`${channel}_reader.first_revision`]: { $ne: reader.first_revision } },
        ],
      },
      { $set: { [channel]: Channel.Ready }, $unset: this.fields({ failure: "", attempts: "", reader: "" }) },
    );
    await save({ revision });
  }

  /** Takes back the claims of a pass that died. Each spends an attempt. Claims without our token are another program's. */
  async patrol(): Promise<void> {
    const { channel, declared } = this;
    const deadline = { $add: [`$${channel}_claim.at`, declared.timeout_s * 1000] };
    const expired = {
      ...this.filter,
      [channel]: Channel.Claimed,
      [`${channel}_claim.token`]: { $exists: true },
      $expr: { $lt: [deadline, "$$NOW"] },
    };
    const records = await this.source
      .find(expired, { projection: { [declared.key]: 1, [`${channel}_attempts`]: 1 } })
      .toArray();
    if (records.length === 0) return;
    const spent = records.filter(
      (record) => (record[`${channel}_attempts`] ?? 0) + 1 >= declared.max_attempts,
    );
    const cause = `given up after ${declared.max_attempts} attempts, none of which ended within timeout_s`;
    if (spent.length > 0)
      await this.source.updateMany({ ...expired, _id: idsOf(spent) }, this.closing(cause));
    for (const record of spent) this.pass.complain({ origin: this.originOf(record), cause });
    await this.source.updateMany({ ...expired, _id: idsOf(records) }, this.release(1));
    this.pass.notes.push(`took back ${records.length - spent.length}`);
  }

  /** False when no record was ready. */
  async takeBatch(room: number, unread: UnreadColumns): Promise<boolean> {
    const { channel, source, pass } = this;
    const { token, ids } = await claimReady(source, this.filter, room, { channel });
    if (ids.length === 0) return false;
    const mine = { [channel]: Channel.Claimed, [`${channel}_claim.token`]: token };
    const claimed = { _id: { $in: ids }, ...mine };
    try {
      const records = await source.find(claimed, { batchSize: ids.length }).toArray();
      const read = documentReader(this.declared.fields, [this.declared.key]);
      const rows = records.map((record) => read(record, this.originOf(record)));
      unread.refuseIfUnclear(rows);
      const bad = await pass.take(rows);
      const causes = new Map(bad.map(({ index, cause }) => [index, cause]));
      const outcomes = records.map(({ _id }, i) => ({ _id, cause: causes.get(i) }));
      const closings = [...groupBy(outcomes, ({ cause }) => cause)].map(([cause, group]) => ({
        updateMany: { filter: { _id: idsOf(group), ...mine }, update: this.closing(cause) },
      }));
      if (closings.length > 0) await source.bulkWrite(closings, { ordered: false });
      for (const row of bad) pass.complain(row);
      return true;
    } catch (error) {
      // The fault is ours and not the records', so they spend nothing. If this fails too, the patrol frees them.
      await source.updateMany(claimed, this.release(0)).catch(() => {});
      throw error;
    }
  }

  private closing(cause: string | undefined): Document {
    return {
      $set: {
        [this.channel]: cause ? Channel.Failed : Channel.Done,
        ...this.fields({
          reader: this.reader,
          ...(cause && { failure: { kind: "refused", reason: cause } }),
        }),
      },
      $unset: this.fields({ claim: "" }),
      $inc: this.fields({ cnt: 1 }),
    };
  }

  private release(attempts: number): Document {
    return {
      $set: { [this.channel]: Channel.Ready },
      $unset: this.fields({ claim: "" }),
      $inc: this.fields({ attempts }),
    };
  }

  /** {cnt: 1} becomes {_ch002_cnt: 1}. */
  private fields(values: Document): Document {
    return Object.fromEntries(
      Object.entries(values).map(([name, value]) => [`${this.channel}_${name}`, value]),
    );
  }

  private originOf(record: Document): string {
    const key = valueAt(record, this.declared.key) === undefined ? "_id" : this.declared.key;
    return `${this.source.namespace}, ${key} ${BSON.EJSON.stringify(valueAt(record, key))}`;
  }
}
