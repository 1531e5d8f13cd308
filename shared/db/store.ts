import { type Collection, type Db, MongoClient } from "mongodb";
import type {
  FileRef,
  GridRecord,
  ModelRecord,
  NodeRecord,
  PointRecord,
  Recipe,
  SnifferLog,
  SpectrumRecord,
  SpectrumRequestRecord,
} from "../domain/records.js";
import { ROUTES, type StageName } from "../domain/stages.js";
import { FileStore } from "../files/file-store.js";
import { CHANNEL, MAX_ATTEMPTS } from "../queue/channel.js";
import type { Queue } from "../queue/queue.js";
import { Streams } from "../queue/streams.js";
import { errorCode, InputError, messageOf, OperationalError, Unreachable } from "../runtime/errors.js";
import type { Settings } from "../runtime/settings.js";
import { ensureFormat } from "./format.js";

export interface Store {
  settings: Settings;
  db: Db;
  grids: Collection<GridRecord>;
  points: Collection<PointRecord>;
  models: Collection<ModelRecord>;
  requests: Collection<SpectrumRequestRecord>;
  spectra: Collection<SpectrumRecord>;
  /** `grids` names the grids that have used a recipe; it is removed with the last of them. */
  recipes: Collection<Recipe & { grids: string[] }>;
  /** The installation that was registered last, by engine. */
  runtimes: Collection<{ _id: string; files: FileRef[] }>;
  nodes: Collection<NodeRecord>;
  snifferLog: Collection<SnifferLog>;
  files: FileStore;
  streams: Streams;
  queues: Record<StageName, Queue>;
  close(): Promise<void>;
}

const AUTHENTICATION_FAILED = 18;

/** A client whose every operation ends within the deadline, and whose writes are journaled. */
export async function connectMongo(url: string, deadlineMs: number, label: string): Promise<MongoClient> {
  let client: MongoClient;
  try {
    // The driver's `timeoutMS` does not end an operation on a frozen server; these do. Callers do the retrying.
    client = new MongoClient(url, {
      socketTimeoutMS: deadlineMs,
      connectTimeoutMS: deadlineMs,
      waitQueueTimeoutMS: deadlineMs,
      serverSelectionTimeoutMS: Math.min(deadlineMs, 5000),
      retryReads: false,
      retryWrites: false,
      readPreference: "primary",
      writeConcern: { w: "majority", journal: true },
      ignoreUndefined: true,
      maxPoolSize: 16,
      appName: "stargrid",
    });
  } catch (error) {
    throw new InputError(`${label} is not a MongoDB URL (mongodb://user:password@host:27017).`, {
      cause: error,
    });
  }
  try {
    return await client.connect();
  } catch (error) {
    await client.close();
    const Kind = errorCode(error) === AUTHENTICATION_FAILED ? OperationalError : Unreachable;
    throw new Kind(`Cannot connect to MongoDB (${label}): ${messageOf(error)}`, { cause: error });
  }
}

/** Connects to the project's servers, starting the local ones for a URL that is not set. */
export async function openStore(settings: Settings): Promise<Store> {
  const releasers: (() => unknown)[] = [];
  const close = async () => {
    for (const release of releasers.splice(0).reverse()) await release();
  };
  try {
    let { mongoUrl, redisUrl } = settings;
    if (!mongoUrl || !redisUrl) {
      const { holdLocalServers } = await import("../runtime/local-servers/hold.js");
      const local = await holdLocalServers(settings.home);
      releasers.push(() => local.release());
      mongoUrl ??= local.mongoUrl;
      redisUrl ??= local.redisUrl;
    }
    const streams = new Streams(redisUrl, settings);
    releasers.push(() => streams.close());
    const client = await connectMongo(mongoUrl, settings.deadlineMs, "STARGRID_MONGO_URL");
    releasers.push(() => client.close());
    const db = client.db(settings.project);
    await ensureFormat(db);
    const files = new FileStore(db);
    const queueOf = (name: StageName): Queue => ({
      name,
      collection: db.collection(ROUTES[name].queue),
      channel: CHANNEL,
      maxAttempts: MAX_ATTEMPTS,
      streams,
      dropFiles: (dropped) => files.markUnreferenced(dropped.map(({ id }) => id)),
    });
    return {
      settings,
      db,
      grids: db.collection("grids"),
      points: db.collection("grid_out"),
      models: db.collection("model_out"),
      requests: db.collection("spectrum_requests"),
      spectra: db.collection("spectrum_out"),
      recipes: db.collection("recipes"),
      runtimes: db.collection("runtimes"),
      nodes: db.collection("nodes"),
      snifferLog: db.collection("log_sniffer"),
      files,
      streams,
      queues: {
        grid: queueOf("grid"),
        model: queueOf("model"),
        spectrum: {
          ...queueOf("spectrum"),
          parents: { collection: db.collection("model_out"), link: "model_id" },
        },
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
