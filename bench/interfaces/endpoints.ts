import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { API } from "../../server/routes/index.js";
import { ApiClient, type Sending } from "../../shared/api/client.js";
import { SpectrumFile } from "../../shared/domain/records.js";
import { forwardSniffer } from "../../sniffers/forward.js";
import { EMPTY_MODEL } from "../../test/support/outcomes.js";
import { httpBroker } from "../../workers/http-broker.js";
import { gridText, submitText } from "../rig.js";
import { startDaemon } from "./commands.js";
import type { FinishedGrid } from "./finished-grid.js";
import type { Stopwatch } from "./stopwatch.js";

const TOKEN = "bench";
const GRID = "/api/grids/{grid}";
const REVISION = `${GRID}/revisions/{revision}`;
const FILE = "/api/points/{point}/files/{file}";

/** `teff=20000` picks 100 points of either grid. */
const READS = [
  ...["/healthz", "/metrics", "/openapi.json", "/api/openapi.json", "/api/session"],
  ...["/api/streams", "/api/nodes", "/api/sniffer-log", "/api/grids", GRID],
  ...["source", "map", "failures", "failed-points", "points", "points?logg=5.4"].map(
    (view) => `${GRID}/${view}`,
  ),
  `${GRID}/point?teff=20000&logg=5&loghe=-4`,
  ...["/api/points/{point}", "/api/points/{point}/neighbours", "/api/points/{point}/runs"],
  ...[FILE, `${FILE}/entries`, `${FILE}/entries/{entry}`],
  ...["/api/points/{point}/assumptions", "/api/points/{point}/spectrum"],
  ...[`${GRID}/inputs`, `${GRID}/revisions`, REVISION],
  `${GRID}/export?teff=20000`,
  `${GRID}/spectrum?teff=20000&logg=5.5&loghe=-2.2`,
  `${GRID}/validation?teff=20000`,
];

/** Against `stargrid serve` in a process of its own. No answer comes from the server's cache. */
export async function timeEndpoints(grid: FinishedGrid, watch: Stopwatch): Promise<void> {
  const server = startDaemon(grid, "serve --port 0", { STARGRID_TOKEN: TOKEN });
  const client = new ApiClient(/http\S+/.exec(await server.ready)![0], TOKEN, 600_000);
  const places: Record<string, string> = {
    grid: "bench",
    revision: String((await grid.store.grids.findOne({ _id: "bench" }))!.revision),
    point: grid.point._id,
    file: SpectrumFile.Archive,
    entry: "output.6",
  };
  const ask = (route: string, sending?: Sending, own: Record<string, string> = {}) => {
    const [method = "", path = ""] = route.split(" ");
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => ({ ...places, ...own })[name]!);
    return buffer(client.stream(method, filled, sending));
  };
  const once = async (...request: Parameters<typeof ask>) =>
    JSON.parse(String(await watch.once(request[0], () => ask(...request))));
  const repeat = (route: string, sending?: Sending) =>
    watch.repeat(
      route,
      () => ask(route, sending),
      () => ask(`POST ${GRID}/resume`), // Any change empties the cache.
    );
  const read = (name: string) => readFile(join(grid.folder, name));
  try {
    for (const path of READS) await repeat(`GET ${path}`);
    const json = { text: String(await read("bench.yaml")) };
    for (const path of ["/api/check", "/api/grids"]) await repeat(`POST ${path}`, { json });
    for (const action of ["check", "restore"]) await once(`POST ${REVISION}/${action}`);

    places.id = (await once(`POST ${GRID}/exports`, { json: { filter: { teff: 20000 } } })).id;
    await once("GET /api/exports/{id}");
    await repeat("GET /api/exports/{id}/file");
    const ticket = (await once("POST /api/exports/{id}/link")).url.split("/").at(-1);
    await watch.once("GET /downloads/{ticket}", () => ask("GET /downloads/{ticket}", {}, { ticket }));
    await once("DELETE /api/exports/{id}");

    const files: Record<string, string> = {};
    for (const name of ["keywords", "old.5", "old.7"])
      files[name] = (await once("POST /api/uploads", { content: await read(name) })).sha256;
    await repeat("POST /api/uploads/missing", { json: { hashes: Object.values(files) } });
    await once(`POST ${GRID}/imports`, { json: { files } }, { grid: "old" });

    for (const action of ["pause", "resume", "retry"]) await once(`POST ${GRID}/${action}`);
    await timeWorkerCalls(grid, client, watch);
    await once(`POST ${GRID}/stop`);
    await once(`POST ${GRID}/restart`);
    await once(`DELETE ${GRID}`);
  } finally {
    client.close();
    await server.stop();
  }
  watch.requireAll(API.map(({ method, path }) => `${method.toUpperCase()} ${path}`));
}

/** Takes one ready point through all that a worker can do with it. */
async function timeWorkerCalls({ store, point }: FinishedGrid, client: ApiClient, watch: Stopwatch) {
  const broker = httpBroker(client);
  const time = <T>(call: string, work: () => Promise<T>) => watch.once(`POST /api/worker/${call}`, work);
  const node = { _id: "bench", lease_ms: 60_000 };
  const report = { ...node, host: "", pid: 0, slots: 1, running: [], refused: [], out_of_service: null };
  await time("heartbeat", () => broker.heartbeat({ ...report, stages: ["model"] }, []));
  await forwardSniffer(store, "model", { daemon: false }).pass();
  const [taken] = await time("take", () => broker.take(node, ["model"], 1, new AbortController().signal));
  const recipe = await time("recipe", () => broker.recipe(taken!.claim, taken!.record.next_recipe!));
  await time("usual-wall", () => broker.usualWallS(taken!.claim, "bench"));
  await time("nearest", () => broker.nearest(taken!.claim, recipe.family!, point.coords, 8));
  const file = await time("files", () => broker.upload(taken!.claim, "model.7", Buffer.alloc(2 ** 16)));
  await watch.once("GET /api/worker/files", () => buffer(broker.download(taken!.claim, file)));
  const progress = { data: EMPTY_MODEL, cpu_s: 1, files: [file] };
  await time("save", () => broker.save(taken!.claim, progress));
  await time("release", () => broker.release(taken!.claim, {}));
  const late = await time("take-late", () => broker.takeLate(node, "model", taken!.claim.rec_id));
  await time("commit", () => broker.commit(late!.claim, { ...progress, recipe: recipe._id, node: node._id }));
  await submitText(store, gridText(1, { name: "added" }));
  const { claim, record } = (await broker.takeLate(node, "grid", "added"))!;
  const added = { params: point.params, keywords: {}, order: 0 };
  await time("add-points", () => broker.addPoints(claim, "added", record.revision, [added]));
  await time("leave", () => broker.leave(node._id));
}
