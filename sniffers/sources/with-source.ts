import { type Collection, MongoServerError } from "mongodb";
import { connectMongo } from "../../shared/db/connect.js";
import type { Store } from "../../shared/db/store.js";
import { InputError, isConnectionError, messageOf, OperationalError } from "../../shared/runtime/errors.js";
import type { MongoDeclaration } from "../declarations.js";

/** Connects to a sniffer's collection for one pass. Messages name the variable that holds the URL, never the URL. */
export async function withSource(
  store: Store,
  { url_env, database, collection, timeout_s }: MongoDeclaration,
  use: (source: Collection) => Promise<void>,
): Promise<void> {
  const url = url_env && process.env[url_env];
  if (url_env && !url) throw new InputError(`${url_env} is not set. Give it the MongoDB URL of the source.`);
  const deadlineMs = Math.min(store.settings.deadlineMs, timeout_s * 1000);
  const client = url ? await connectMongo(url, deadlineMs, url_env) : undefined;
  try {
    const db = (client ?? store.db.client).db(database);
    const source = db.collection(collection);
    // An empty collection is fine, but a misspelt name must be reported, or it would look like one.
    const names = async () =>
      db.listCollections({}, { nameOnly: true, authorizedCollections: true }).toArray();
    if (
      (await source.findOne({}, { projection: { _id: 1 } })) ||
      (await names()).some(({ name }) => name === collection)
    )
      return await use(source);
  } catch (error) {
    if (!(error instanceof MongoServerError) || isConnectionError(error)) throw error;
    throw new OperationalError(
      `While reading ${database}.${collection}, MongoDB said: ${messageOf(error).replace(/ to execute command \{ (\w+).*/s, " to $1.")}`,
      {
        cause: error,
      },
    );
  } finally {
    await client?.close();
  }
  throw new OperationalError(
    `There is no collection ${database}.${collection} on ${url_env ?? "the project's own server"}.`,
  );
}
