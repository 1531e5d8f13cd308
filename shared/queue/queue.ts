import type { Collection, Document } from "mongodb";
import type { ChannelRecord, FileRef } from "../domain/channel.js";
import { groupBy } from "../runtime/batches.js";
import { claimOf, FIELD, type NamedChannel } from "./channel.js";
import type { ClaimRef, Streams } from "./streams.js";

/** One channel of one collection, in this project or outside it. */
export interface Source<T extends Document = Document> {
  collection: Collection<T>;
  channel: NamedChannel;
  maxCrashes: number;
  /** Written on each record that is closed, to tell it from one that another program closed. */
  reader?: Document;
}

/** Records whose channels sum up those of a queue's records; see summary.ts. */
export interface Parents {
  collection: Collection<ChannelRecord>;
  /** The field of a queue's record that holds its parent's id. */
  link: string;
}

/** A source whose records go to workers through a stream. */
export interface Queue extends Source<ChannelRecord> {
  /** Names the stream and the notifier's topics. */
  name: string;
  streams: Streams;
  parents?: Parents;
  /** Is told of files that their record may no longer name. */
  dropFiles(files: FileRef[]): Promise<void>;
}

/** Matches the records that still have these tokens. Records that were claimed together share one. */
export function holding(claims: ClaimRef[]): Document {
  const groups = [...groupBy(claims, ({ token }) => token)];
  return {
    $or: groups.map(([token, group]) => ({
      _id: { $in: group.map(({ rec_id }) => rec_id) },
      [FIELD.token]: token,
    })),
  };
}

/** Matches the records on which one of these nodes has a lease. */
export function leasedTo(nodes: string[]): Document {
  return { [FIELD.node]: { $in: nodes } };
}

export function claimRefOf(record: ChannelRecord): ClaimRef {
  const claim = claimOf(record);
  if (!claim) throw new Error(`The record ${record._id} has no claim.`);
  return { rec_id: record._id, token: claim.token };
}

export function claimKey({ rec_id, token }: ClaimRef): string {
  return `${token} ${rec_id}`;
}

/** The claims of the records that match. */
export function findClaims({ collection }: Queue, filter: Document) {
  return collection
    .find({ [FIELD.token]: { $exists: true }, ...filter }, { projection: { [FIELD.token]: 1 } })
    .map(claimRefOf);
}
