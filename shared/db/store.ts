import type { Collection, Db } from "mongodb";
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
import { STAGE_COLLECTIONS, type StageName } from "../domain/stages.js";
import { FileStore } from "../files/file-store.js";
import { CHANNEL, MAX_CRASHES } from "../queue/channel.js";
import type { Queue } from "../queue/queue.js";
import { checkRedisUrl } from "../queue/redis.js";
import { Streams } from "../queue/streams.js";
import type { Settings } from "../runtime/settings.js";
import { connectMongo } from "./connect.js";
import { ensureFormat } from "./format.js";
import { projectName } from "./project-name.js";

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

/** Connects to the project's servers, starting the local ones for a URL that is not set. */
export async function openStore(given: Settings): Promise<Store> {
  const releasers: (() => unknown)[] = [];
  const close = async () => {
    for (const release of releasers.splice(0).reverse()) await release();
  };
  try {
    let { mongoUrl, redisUrl } = given;
    if (!mongoUrl || !redisUrl) {
      const { holdLocalServers } = await import("../runtime/local-servers/hold.js");
      const local = await holdLocalServers(given.home);
      releasers.push(() => local.release());
      mongoUrl ??= local.mongoUrl;
      redisUrl ??= local.redisUrl;
    }
    checkRedisUrl(redisUrl);
    const client = await connectMongo(mongoUrl, given.deadlineMs, "STARGRID_MONGO_URL");
    releasers.push(() => client.close());
    const settings = { ...given, project: await projectName(client, given) };
    const streams = new Streams(redisUrl, settings);
    releasers.push(() => streams.close());
    const db = client.db(settings.project);
    await ensureFormat(db);
    const files = new FileStore(db);
    const queueOf = (name: StageName): Queue => ({
      name,
      collection: db.collection(STAGE_COLLECTIONS[name].queue),
      channel: CHANNEL,
      maxCrashes: MAX_CRASHES,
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
