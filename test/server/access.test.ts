import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { API } from "../../server/routes/index.js";
import { loadTokens } from "../../server/tokens.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { dashboardLink, newServer, TOKENS } from "../support/api.js";
import { newProject } from "../support/project.js";
import { testEnv } from "../support/servers.js";

const guarded = API.filter(({ role }) => role !== "open");
const address = ({ method, path }) => [method.toUpperCase(), path.replace(/\{\w+\}/g, "x")] as const;

test("without a token only the health check, the API's description and download links answer", async () => {
  const { request } = await newServer(await newProject());
  const open = API.filter(({ role }) => role === "open").map(({ path }) => path);
  expect(open.sort()).toEqual(["/downloads/{ticket}", "/healthz", "/openapi.json"]);
  const others = ["/api", "/api/nothing", "/API/Grids", "/metrics/"].map((path) => ({ method: "get", path }));
  for (const route of [...guarded, ...others]) {
    const { status, headers } = await request(...address(route), { token: "" });
    expect([route.path, status, headers.get("www-authenticate")]).toEqual([route.path, 401, "Bearer"]);
  }
  const health = await request("GET", "/healthz", { token: "" });
  expect(await health.json()).toEqual({ ok: true });
  expect(health.headers.get("content-security-policy")).not.toContain("upgrade-insecure-requests");
});

test("the read and worker tokens open their own routes and no others", async () => {
  const { request } = await newServer(await newProject());
  for (const held of ["read", "worker"]) {
    for (const route of guarded) {
      const { status } = await request(...address(route), { token: TOKENS[held] });
      const allowed = route.role === held || route.role === "any";
      expect([held, route.path, status === 403]).toEqual([held, route.path, !allowed]);
    }
    expect((await request("POST", "/api/uploads", { token: TOKENS[held], body: "exe" })).status).toBe(403);
    expect((await request("POST", "/api/grids", { token: TOKENS[held], body: "name: g" })).status).toBe(403);
  }
});

test("wrong tokens are limited, and a valid one from the same address still passes", async () => {
  const { request } = await newServer(await newProject());
  const statuses = [];
  for (let i = 0; i < 12; i++) statuses.push((await request("GET", "/api/grids", { token: "typo" })).status);
  expect(statuses).toEqual([...Array(10).fill(401), 429, 429]);
  expect((await request("GET", "/api/grids", { token: TOKENS.read })).status).toBe(200);
});

test("the lesser tokens follow from the control token unless they are set", async () => {
  const tokensOf = (env) => loadTokens(readSettings(testEnv(env)), env);
  const first = await tokensOf({ STARGRID_TOKEN: "one" });
  expect(await tokensOf({ STARGRID_TOKEN: "one\n" })).toEqual(first);
  const second = await tokensOf({ STARGRID_TOKEN: "two", STARGRID_READ_TOKEN: "mine" });
  expect(second.read).toBe("mine");
  expect(second.worker).not.toBe(first.worker);
  await expect(tokensOf({ STARGRID_TOKEN: "one", STARGRID_READ_TOKEN: "one" })).rejects.toThrow(
    "must all differ",
  );
});

test("serve makes a private token, shows it in a link on loopback, and keeps it out of its log", async () => {
  const { cli, env } = await newProject({ env: { STARGRID_TOKEN: "", STARGRID_LOG: "debug" } });
  const child = cli(["serve", "--port", "0"]);
  const link = await dashboardLink(child);
  const token = link.hash.replace("#token=", "");
  const file = join(env.STARGRID_HOME, "tokens", env.STARGRID_PROJECT);
  expect([link.hostname, readFileSync(file, "utf8").trim(), statSync(file).mode & 0o777]).toEqual([
    "127.0.0.1",
    token,
    0o600,
  ]);
  const worker = (await cli(["token", "worker"])).stdout;
  const session = await fetch(`${link.origin}/api/session`, {
    headers: { authorization: `Bearer ${worker}` },
  });
  expect(await session.json()).toMatchObject({ role: "worker" });
  child.kill("SIGTERM");
  const { exitCode, stderr } = await child;
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("GET /api/session 200")]);
  for (const secret of [token, worker]) expect(stderr).not.toContain(secret);
});

test("a short token is refused before the server opens to other machines", async () => {
  const { cli } = await newProject({ env: { STARGRID_TOKEN: "secret" } });
  expect(await cli(["serve", "--host", "0.0.0.0", "--port", "0"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("16 characters"),
  });
});

test("the OpenAPI document describes every route with its schemas", async () => {
  const { paths } = await (await newServer(await newProject())).get("/openapi.json");
  for (const { method, path } of API) expect(paths[path][method].responses[200]).toBeDefined();
  expect(paths["/api/grids/{grid}/points"].get.parameters.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["grid", "teff", "limit", "after"]),
  );
  expect(paths["/api/grids"].post.requestBody.content["application/json"].schema.required).toEqual(["text"]);
});

test("only well-formed input reaches the database, from workers too", async () => {
  const { request } = await newServer(await newProject());
  const claim = { stage: "model", rec_id: "r", token: "t" };
  const outcome = { data: {}, cpu_s: 0, files: [], recipe: "r", node: "n" };
  const file = { name: "f", id: "not an id", length: 0, sha256: "0".repeat(64) };
  const cases = [
    ["/api/worker/release", { claim: { ...claim, token: { $ne: "" } }, how: {} }, "body.claim.token"],
    ["/api/worker/recipe", { claim, id: { $gt: "" } }, "body.id"],
    [
      "/api/worker/nearest",
      { claim, family: "f", coords: { teff: 1, logg: 1, "a.$b": 1 }, count: 1 },
      "body.coords",
    ],
    [
      "/api/worker/commit",
      { claim, outcome: { ...outcome, data: { _ch002: 2 } } },
      "body.outcome.data._ch002",
    ],
    ["/api/worker/commit", { claim, outcome: { ...outcome, files: [file] } }, "body.outcome.files.0.id"],
    ["/api/grids/g/retry?kind[$ne]=x", {}, "kind[$ne]"],
    ["/api/grids/g/retry?teff=hot", {}, "teff=hot"],
  ];
  for (const [path, json, place] of cases) {
    const answer = await request("POST", path, { json });
    expect([answer.status, (await answer.json()).error]).toEqual([400, expect.stringContaining(place)]);
  }
  expect((await request("POST", "/api/worker/recipe", { body: "{" })).status).toBe(400);
  expect((await request("GET", "/api/grids/%E0")).status).toBe(400);
  expect((await request("POST", "/api/grids", { body: Buffer.alloc(17 * 2 ** 20) })).status).toBe(413);
});
