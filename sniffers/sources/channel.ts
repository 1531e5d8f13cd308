import { BSON, type Collection, type Document } from "mongodb";
import { Channel } from "../../shared/domain/records.js";
import { channelNamed, FIELD } from "../../shared/queue/channel.js";
import { claimReady } from "../../shared/queue/claim.js";
import { closing } from "../../shared/queue/close.js";
import type { Source } from "../../shared/queue/queue.js";
import { olderThan } from "../../shared/queue/recover.js";
import { handBack } from "../../shared/queue/release.js";
import { reopening } from "../../shared/queue/reopen.js";
import { groupBy, idsOf } from "../../shared/runtime/batches.js";
import { InputError } from "../../shared/runtime/errors.js";
import type { ChannelDeclaration } from "../declarations.js";
import { documentReader, valueAt } from "./fields.js";
import type { SourcePass } from "./source-pass.js";
import type { UnreadColumns } from "./unread-columns.js";
import { withSource } from "./with-source.js";

/** Matches the records that a stargrid project's own next stage takes. Only spectra have no such stage. */
const HAS_OWN_STAGE = { next_recipe: { $exists: true }, samples: { $exists: false } };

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
  private readonly source: Source & { reader: { name: string; first_revision: number } };
  private readonly filter: Document;

  constructor(
    private readonly pass: SourcePass,
    private readonly declared: ChannelDeclaration,
    collection: Collection,
  ) {
    const { _id, first_revision } = pass.grid;
    this.source = {
      collection,
      channel: channelNamed(declared.channel),
      maxCrashes: declared.max_attempts,
      reader: { name: `${pass.store.settings.project}/${_id}`, first_revision },
    };
    this.filter = {
      $and: [declared.filter, declared.channel === FIELD.state ? { $nor: [HAS_OWN_STAGE] } : {}],
    };
  }

  async checkChannelIsFree(): Promise<void> {
    const { collection } = this.source;
    if (this.declared.channel !== FIELD.state) return;
    const sample = await collection.findOne({}, { projection: { next_recipe: 1, samples: 1 } });
    if (!sample || !("next_recipe" in sample) || "samples" in sample) return;
    throw new InputError(
      `${collection.namespace} belongs to a stargrid project whose next stage uses ${FIELD.state}. Set "channel: _ch002", or another that is free.`,
    );
  }

  /** Reopens the records that a deleted grid of this name took, and those that this one refused under earlier settings. */
  async reopen(): Promise<void> {
    const { channel, collection, reader } = this.source;
    const { revision } = this.pass.grid;
    const { declared } = this;
    const { state, save } = await this.pass.position<{ revision: number }>(
      declared.url_env,
      declared.database,
      declared.collection,
      declared.channel,
    );
    if (state?.revision === revision) return;
    const { field, is } = channel;
    const byEarlierGrid = { ...is.done, [`${field.reader}.first_revision`]: { $ne: reader.first_revision } };
    await collection.updateMany(
      { [`${field.reader}.name`]: reader.name, $or: [is.failed, byEarlierGrid] },
      reopening(channel),
    );
    await save({ revision });
  }

  /** Releases the claims of a pass that died. Each counts as a crash. A claim with no token is another program's. */
  async patrol(): Promise<void> {
    const { source, declared, pass } = this;
    const expired = { ...this.filter, ...olderThan(source.channel, declared.timeout_s * 1000) };
    const found = await source.collection.find(expired, { projection: { _id: 1 } }).toArray();
    if (found.length === 0) return;
    const _id = idsOf(found);
    await handBack(source, { ...expired, _id }, { crash: "it did not end within timeout_s." });
    const failed = await source.collection
      .find({ _id, ...source.channel.is.failed }, { projection: { [declared.key]: 1 } })
      .toArray();
    const cause = `given up after ${declared.max_attempts} attempts, none of which ended within timeout_s`;
    for (const record of failed) pass.complain({ origin: this.originOf(record), cause });
    pass.notes.push(`took back ${found.length - failed.length}`);
  }

  /** False when no record was ready. */
  async takeBatch(room: number, unread: UnreadColumns): Promise<boolean> {
    const { source, pass } = this;
    const { ids, held } = await claimReady(source, this.filter, room);
    if (ids.length === 0) return false;
    try {
      const records = await source.collection.find(held, { batchSize: ids.length }).toArray();
      const read = documentReader(this.declared.fields, [this.declared.key]);
      const rows = records.map((record) => read(record, this.originOf(record)));
      unread.refuseIfUnclear(rows);
      const bad = await pass.take(rows);
      const causes = new Map(bad.map(({ index, cause }) => [index, cause]));
      const outcomes = records.map(({ _id }, i) => ({ _id, cause: causes.get(i) }));
      const closings = [...groupBy(outcomes, ({ cause }) => cause)].map(([reason, group]) => ({
        updateMany: {
          filter: { ...held, _id: idsOf(group) },
          update: reason
            ? closing(source, Channel.Failed, { kind: "refused", reason })
            : closing(source, Channel.Done),
        },
      }));
      if (closings.length > 0) await source.collection.bulkWrite(closings, { ordered: false });
      for (const row of bad) pass.complain(row);
      return true;
    } catch (error) {
      // The records are not at fault, so no crash is counted. If this fails too, the next pass releases them.
      await handBack(source, held).catch(() => {});
      throw error;
    }
  }

  private originOf(record: Document): string {
    const key = valueAt(record, this.declared.key) === undefined ? "_id" : this.declared.key;
    return `${this.source.collection.namespace}, ${key} ${BSON.EJSON.stringify(valueAt(record, key))}`;
  }
}
