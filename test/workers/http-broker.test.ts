import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, test } from "@jest/globals";
import { ObjectId } from "mongodb";
import { startServer } from "../../server/listen.js";
import { ApiClient } from "../../shared/api/client.js";
import { OperationalError } from "../../shared/runtime/errors.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { httpBroker, runRemoteWorker } from "../../workers/http-broker.js";
import { newServer, remoteEnv, serverProcess, TOKENS } from "../support/api.js";
import { afterTest, newProject } from "../support/project.js";
import { testEnv } from "../support/servers.js";
import { until } from "../support/until.js";

const grid = { name: "g", axes: { teff: [30000, 32000], logg: 5.2 }, spectrum: { range: [4000, 4100] } };
const node = { _id: "n", lease_ms: 600 };
const claim = { stage: "model", rec_id: "r", token: "t" };
const never = new AbortController().signal;

async function mockServer(handler, prepare = (_server) => {}) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  prepare(server);
  await once(server, "listening");
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function brokerOfMock(handler, deadlineMs = 30_000) {
  return httpBroker(new ApiClient(await mockServer(handler), "t", deadlineMs));
}

test("a worker with an empty home and no TLUSTY finishes a grid through a server that is killed during a model", async () => {
  const project = await newProject({ rules: [{ gate: true }], env: { STARGRID_LEASE_S: "60" } });
  const { store, standIn } = project;
  const first = await serverProcess(project);
  await project.submit({ ...grid, axes: { teff: 30000, logg: 5.2 } });
  project.startSniffers();
  const worker = project.cli(["work", "--server", first.url, "--slots", "1"], remoteEnv(TOKENS.worker));
  let log = "";
  worker.stderr.on("data", (chunk) => (log += chunk));
  await until(async () => (await standIn.runs()).length > 0);

  first.child.kill("SIGKILL");
  await first.child;
  await standIn.openGate();
  await until(() => log.includes("waiting for the servers"));
  await serverProcess(project, first.port);

  expect(await project.done("g")).toMatchObject({ models: 1, spectra: 1, failed: 0 });
  const undisturbed = await newProject();
  await undisturbed.compute({ ...grid, axes: { teff: 30000, logg: 5.2 } });
  const steps = async (programs) => (await programs.runs()).map(({ program, step }) => `${program} ${step}`);
  expect(await steps(standIn)).toEqual(await steps(undisturbed.standIn));
  expect((await store.points.findOne())._ch001_attempts).toBeUndefined();
  worker.kill("SIGTERM");
  expect((await worker).exitCode).toBe(0);
  expect(log).not.toContain(TOKENS.worker);
  expect(await store.nodes.findOne()).toMatchObject({ left: true });
});

test("a wrong token, or one of another role, ends a worker at once and says why", async () => {
  const server = await newServer(await newProject());
  const [wrong, reader] = await Promise.all(
    ["wrong", TOKENS.read].map((token) => server.cli(["work"], { STARGRID_TOKEN: token })),
  );
  expect(wrong).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("refused the token") });
  expect(reader).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("stargrid token worker") });
});

test("work that is started for a client that has gone goes back free", async () => {
  const project = await newProject();
  const server = await newServer(project);
  await project.submit(grid);
  project.startSniffers();
  const { streams, grids } = project.store;
  await until(() => streams.length("grid"));
  const leaving = new AbortController();
  const read = streams.read.bind(streams);
  streams.read = async (...query) => {
    leaving.abort();
    await server.get("/api/session");
    return read(...query);
  };
  const before = await grids.findOne();
  expect(await httpBroker(server.client(TOKENS.worker)).take(node, ["grid"], 1, leaving.signal)).toEqual([]);
  const again = await until(() =>
    grids.findOne({ _ch001_cnt: { $gt: before._ch001_cnt }, "_ch001_claim.node": { $exists: false } }),
  );
  expect(again._ch001_attempts).toBeUndefined();
});

test("work whose answer was lost on the way goes back free when the node leaves", async () => {
  const project = await newProject();
  const server = await newServer(project);
  await project.submit(grid);
  const stopSniffers = project.startSniffers();
  await until(() => project.store.streams.length("grid"));
  await stopSniffers();
  const client = server.client(TOKENS.worker);
  const call = client.call.bind(client);
  client.call = async (method, path, sending) => {
    const answer = await call(method, path, sending);
    if (path.endsWith("/take")) throw new Error("lost");
    return answer;
  };
  const broker = httpBroker(client);
  await expect(broker.take(node, ["grid"], 1, never)).rejects.toThrow("lost");
  expect(await project.store.grids.findOne()).toMatchObject({ _ch001_claim: { node: "n" } });
  await broker.leave("n");
  const freed = await project.store.grids.findOne({ _ch001: 0 });
  expect(freed._ch001_attempts).toBeUndefined();
});

test("a damaged file is reported as damaged, and not as an outage", async () => {
  const project = await newProject();
  const broker = httpBroker((await newServer(project)).client(TOKENS.worker));
  await project.submit(grid);
  const { claim } = await broker.takeLate(node, "grid", "g");
  const content = Buffer.alloc(3_000_000, "stargrid");
  const file = await broker.upload(claim, "big", content);
  expect((await buffer(broker.download(claim, file))).equals(content)).toBe(true);
  await project.store.db.collection("fs.chunks").deleteOne({ files_id: new ObjectId(file.id), n: 2 });
  await expect(buffer(broker.download(claim, file))).rejects.toMatchObject({ name: "DamagedFile" });
});

test.each([
  ["never answers", () => {}],
  ["is a proxy with nothing behind it", (_, response) => response.writeHead(502).end("<h1>Bad gateway</h1>")],
  ["cuts its answer short", (_, response) => response.write("{", () => response.destroy())],
  ["freezes in its answer", (_, response) => response.write("{")],
])("a server that %s is unreachable", async (_, handler) => {
  const broker = await brokerOfMock(handler, 200);
  const file = { name: "f", id: "0", length: 9, sha256: "0" };
  const requests = [
    broker.recipe(claim, "r"),
    buffer(broker.download(claim, file)),
    broker.upload(claim, "f", Buffer.alloc(2 ** 24)),
  ];
  for (const { reason } of await Promise.allSettled(requests)) expect(reason.name).toBe("Unreachable");
});

test("a web server of another kind is named as such", async () => {
  const broker = await brokerOfMock((_, response) => response.end("<html>"));
  await expect(broker.recipe(claim, "r")).rejects.toThrow("Check the URL");
});

test("a request that keeps failing while heartbeats pass is given up, and its point fails with the reason", async () => {
  const project = await newProject({ env: { STARGRID_LEASE_S: "0.9" } });
  const server = await newServer(project);
  await project.submit({ ...grid, axes: { teff: 30000, logg: 5.2 } });
  project.store.files.write = () => Promise.reject(new OperationalError("The database's disk is full."));
  project.startSniffers();
  server.startWorker();
  const point = await until(() => project.store.points.findOne({ _ch001_failure: { $exists: true } }));
  expect(point._ch001_failure.reason).toMatch(/keeps failing at a request: The database's disk is full/);
});

test.each([
  ["everything", () => true],
  ["only requests for work", (url) => url.endsWith("/take")],
])("a worker whose server fails at %s does not end as idle", async (_, fails) => {
  const url = await mockServer(({ url }, response) =>
    fails(url) ? response.writeHead(500).end() : response.end('{"role": "worker", "lost": []}'),
  );
  const settings = readSettings(testEnv());
  const client = new ApiClient(url, "t", 30_000);
  await expect(runRemoteWorker(client, settings, { slots: 1, exitWhenIdleMs: 500 }, never)).rejects.toThrow(
    /without a working server.*HTTP status 500/,
  );
});

test("requests go through the proxy of their scheme, unless no_proxy lists the server or it is plain loopback", async () => {
  const seen = [];
  const proxy = await mockServer(
    ({ url }, response) => response.end(JSON.stringify({ proxied: url })),
    (server) =>
      server.on("connect", ({ url, headers }, socket) => {
        seen.push(`${url} ${headers["proxy-authorization"]} ${headers.authorization}`);
        socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      }),
  );
  const direct = await mockServer((_, response) => response.end("{}"));
  const ask = (url, env) => new ApiClient(url, "t", 30_000, env).call("GET", "/api/session");

  const https_proxy = proxy.replace("http://", "me:secret@");
  await expect(ask("https://grid.invalid", { https_proxy })).rejects.toThrow(/403.*https_proxy is set/);
  expect(seen).toEqual([`grid.invalid:443 Basic ${btoa("me:secret")} undefined`]);
  expect(await ask("http://grid.invalid", { HTTP_PROXY: proxy })).toEqual({
    proxied: "http://grid.invalid/api/session",
  });
  expect(await ask(direct, { http_proxy: proxy })).toEqual({});
  await expect(ask(direct.replace("http", "https"), { https_proxy, no_proxy: "127.0.0.1" })).rejects.toThrow(
    "does not speak HTTPS",
  );
  expect(() => ask("https://grid.invalid", { https_proxy: "a b" })).toThrow(
    "https_proxy is not a proxy's URL",
  );
});

test("a worker whose token is revoked ends, and its next start delivers what it had finished", async () => {
  const project = await newProject({
    rules: [{ program: "synspec", gate: true }],
    env: { STARGRID_LEASE_S: "60" },
  });
  const { standIn, store } = project;
  const first = await newServer(project);
  const port = Number(new URL(first.url).port);
  await project.submit({ ...grid, axes: { teff: 30000, logg: 5.2 } });
  project.startSniffers();
  const env = remoteEnv(TOKENS.worker);
  const worker = project.cli(["work", "--server", first.url], env);
  const spectra = async () => (await standIn.runs()).filter((run) => run.program === "synspec").length;
  await until(spectra);
  await first.close();
  await standIn.openGate();
  await until(() =>
    readdirSync(env.STARGRID_HOME, { recursive: true }).some((path) => /^outbox\/.+\/./.test(path)),
  );

  const tokens = { ...TOKENS, worker: "renewed" };
  const second = await startServer(store, { host: "127.0.0.1", port, tokens });
  afterTest(second.close);
  expect(await worker).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("refused the token") });
  project.cli(["work", "--server", first.url], { ...env, STARGRID_TOKEN: tokens.worker });
  expect(await project.done("g")).toMatchObject({ spectra: 1 });
  expect(await spectra()).toBe(1);
});
