import type { Uploads } from "../grids/submit/uploads.js";
import type { Store } from "../shared/db/store.js";
import type { Broker } from "../workers/broker.js";
import type { ExportJobs } from "./export-jobs.js";
import type { Recent } from "./recent.js";

/** What the routes of one server share. */
export interface Services {
  store: Store;
  broker: Broker;
  uploads: Uploads;
  exports: ExportJobs;
  recent: Recent;
  /** Aborts when the server begins to stop. */
  stopping: AbortSignal;
}
