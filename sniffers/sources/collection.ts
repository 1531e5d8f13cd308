/*
 * Documents are read in the order of (position field, _id), which breaks ties. `head` is the last one read.
 * One that arrives behind the head is caught in two ways: what was read is read once more when it is `late_s` old;
 * and when the source holds more documents than lie up to the head, we go back at once, to the start if need be.
 */
import { BSON, type Collection, type Document } from "mongodb";
import { keyOf } from "../../shared/domain/digest.js";
import type { CollectionDeclaration } from "../declarations.js";
import { documentReader, valueAt } from "./fields.js";
import type { SourcePass } from "./source-pass.js";
import { withSource } from "./with-source.js";

const MOST_REMEMBERED = 10_000;

/** A place in the order, and how many documents lay up to it. The start has no `last`. */
interface Place {
  last?: { value: unknown; id: unknown };
  count: number;
}
const START: Place = { count: 0 };

interface CollectionPosition {
  head: Place;
  /** All up to here has been read a second time. */
  floor: Place;
  /** The next floor, and when the head was there. */
  mark?: { place: Place; at: Date } | undefined;
  /** Hashes of the complaints that were made, so that a second reading does not repeat them. */
  reported: string[];
  /** The grid's revision. Under another, what was refused may be taken. */
  revision: number;
}

/** Feeds the new documents of any collection, which it only reads. */
export async function readCollection(pass: SourcePass, declared: CollectionDeclaration): Promise<void> {
  const { url_env, database, collection, filter, position: field } = declared;
  const identity = [url_env, database, collection, BSON.EJSON.stringify(filter), field];
  const { state, save } = await pass.position<CollectionPosition>(...identity);
  const { revision } = pass.grid;
  const stands = state && (state.reported.length === 0 || state.revision === revision);
  const position: CollectionPosition = stands ? state : { head: START, floor: START, reported: [], revision };
  const reported = new Set(position.reported);
  const keep = () => save({ ...position, reported: [...reported].slice(0, MOST_REMEMBERED), revision });
  const read = documentReader(declared.fields, [field]);
  const unread = await pass.unreadColumns();

  async function feed(documents: Document[]): Promise<void> {
    const rows = documents.map((each) =>
      read(each, `${database}.${collection}, _id ${BSON.EJSON.stringify(each._id)}`),
    );
    unread.refuseIfUnclear(rows);
    for (const bad of await pass.take(rows)) {
      const hash = keyOf(bad.origin, bad.cause).slice(0, 12);
      if (!reported.has(hash)) pass.complain(bad);
      reported.add(hash);
    }
  }

  /** Reads on from a place, and returns where it ended; undefined if the grid had no room for all. */
  async function scan(source: Collection, from: Place, to?: Place): Promise<Place | undefined> {
    const bounds = [after(field, from), ...(to?.last ? [{ $nor: [after(field, to)] }] : [])];
    const options = { allowDiskUse: true, batchSize: declared.batch_size, promoteLongs: false };
    const cursor = source.find({ $and: [filter, ...bounds] }, options).sort({ [field]: 1, _id: 1 });
    const advances = from === position.head;
    let place = from;
    try {
      while (await cursor.hasNext()) {
        const room = await pass.room();
        if (room === 0) return undefined;
        const documents = cursor.readBufferedDocuments(room);
        await feed(documents);
        const last = documents.at(-1);
        place = {
          last: { value: valueAt(last, field) ?? null, id: last?._id },
          count: place.count + documents.length,
        };
        if (!advances) continue;
        position.head = place;
        await keep();
      }
      return place;
    } finally {
      await cursor.close();
    }
  }

  await withSource(pass.store, declared, async (source) => {
    const before = BSON.EJSON.stringify([position, reported.size]);
    const total = await source.countDocuments(filter);
    const { mark } = position;
    if (mark && Date.now() - Number(mark.at) >= declared.late_s * 1000) {
      const floor = await scan(source, { ...position.floor }, mark.place);
      // The head's count may lack what this reading found, so the head comes back to the new floor.
      if (floor) Object.assign(position, { floor, head: floor, mark: undefined });
    }
    let head = await scan(source, position.head);
    if (head && head.count < total) {
      position.head = position.floor;
      head = await scan(source, position.head);
    }
    if (head && head.count < total && position.floor.last) {
      Object.assign(position, { floor: START, head: START });
      head = await scan(source, position.head);
    }
    if (head && head.count > position.floor.count) position.mark ??= { place: head, at: new Date() };
    if (BSON.EJSON.stringify([position, reported.size]) !== before) await keep();
  });
}

function after(field: string, { last }: Place): Document {
  if (!last) return {};
  if (field === "_id") return { _id: { $gt: last.id } };
  const later = last.value === null ? { $ne: null } : { $gt: last.value };
  return { $or: [{ [field]: later }, { [field]: { $eq: last.value }, _id: { $gt: last.id } }] };
}
