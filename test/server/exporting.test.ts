import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { exportFromServer } from "../../cli/remote-export.js";
import { exportGrid } from "../../export/export-grid.js";
import { ExportJobs } from "../../server/export-jobs.js";
import { unzipFiles, unzipFolder, zipFolder } from "../../shared/files/zip.js";
import { newServer, TOKENS } from "../support/api.js";
import { newProject } from "../support/project.js";
import { tempFolder } from "../support/servers.js";
import { until } from "../support/until.js";

async function computed() {
  const project = await newProject();
  await project.compute({
    name: "a/b",
    axes: { teff: [30000, 32000], logg: 5.2 },
    spectrum: { range: [4000, 4100] },
  });
  return { ...project, server: await newServer(project), kept: join(project.env.STARGRID_HOME, "exports") };
}

function contentOf(path) {
  const found = lstatSync(path);
  if (found.isSymbolicLink()) return `link ${existsSync(path)}`;
  if (found.isFile()) return readFileSync(path, "latin1");
  return Object.fromEntries(readdirSync(path).map((name) => [name, contentOf(join(path, name))]));
}

test("an export through the server is the same as a local one, and leaves nothing there", async () => {
  const { store, folder, server, kept } = await computed();
  const client = server.client(TOKENS.read);
  for (const options of [
    { format: "ascii", resolution: 2000 },
    { format: "tlusty" },
    { format: "csv", filter: { teff: 32000 } },
  ]) {
    const [near, far] = ["near", "far"].map((place) => join(folder, place, options.format));
    const report = await exportGrid(store, "a/b", options, near);
    expect(await exportFromServer(client, "a/b", options, far, {})).toEqual({ ...report, path: far });
    expect(contentOf(far)).toEqual(contentOf(near));
  }
  await expect(
    exportFromServer(client, "a/b", { filter: { teff: 1 } }, join(folder, "none"), {}),
  ).rejects.toMatchObject({ name: "InputError" });
  expect(existsSync(join(folder, "none"))).toBe(false);
  expect(readdirSync(kept)).toEqual([]);
});

test("one request fetches an export or a spectrum, and a link without a token serves once", async () => {
  const { server, kept } = await computed();
  const { request, get, post } = server;
  const zip = await request("GET", "/api/grids/a%2Fb/export?teff=30000&range=4010..4020&normalize=true");
  expect(zip.headers.get("content-disposition")).toMatch(/^attachment; filename="?a_b.zip/);
  expect(Object.keys(await unzipFiles(await zip.bytes()))).toEqual([
    "index.csv",
    expect.stringContaining("30000"),
  ]);
  await until(() => readdirSync(kept).length === 0);
  await expect(get("/api/grids/a%2Fb/export?resolution=1")).rejects.toThrow("resolution");
  expect(await (await request("GET", "/api/grids/a%2Fb/spectrum?teff=31000&format=fits")).text()).toMatch(
    /^SIMPLE {2}=/,
  );

  const { id } = await post("/api/grids/a%2Fb/exports", { format: "csv" });
  await until(async () => (await get(`/api/exports/${id}`)).file_name === "a_b.csv");
  const { url } = await post(`/api/exports/${id}/link`);
  expect(await (await request("GET", `/${url}`, { token: "" })).text()).toContain("32000");
  expect((await request("GET", `/${url}`, { token: "" })).status).toBe(404);
  await server.close();
  expect(readdirSync(kept)).toEqual([]);
});

test("the read token can neither delete nor crowd out the control token's export", async () => {
  const { server } = await computed();
  const [control, reader] = [TOKENS.control, TOKENS.read].map((token) => server.client(token));
  const finish = async (client) => {
    const { id } = await client.call("POST", "/api/grids/a%2Fb/exports", { json: { format: "csv" } });
    await until(async () => (await client.call("GET", `/api/exports/${id}`)).state === "done");
    return `/api/exports/${id}`;
  };
  const kept = await finish(control);
  await expect(reader.call("DELETE", kept)).rejects.toThrow("read token cannot delete it");
  const own = [];
  for (let i = 0; i < 12; i++) own.push(await finish(reader));
  await expect(reader.call("GET", own[0])).rejects.toThrow("no such export");
  expect(await control.call("GET", kept)).toMatchObject({ state: "done" });
  await reader.call("DELETE", own[1]);
  await control.call("DELETE", own[2]);
  for (const gone of own.slice(1, 3))
    await expect(reader.call("GET", gone)).rejects.toThrow("no such export");
});

test("a point's spectrum is the file that an export has for it", async () => {
  const { store, folder, server } = await computed();
  const { path } = await exportGrid(store, "a/b", { resolution: 2000 }, join(folder, "out"));
  const point = await store.points.findOne({ "params.teff": 32000 });
  const answer = await server.request("GET", `/api/points/${point._id}/spectrum?resolution=2000`);
  expect(answer.headers.get("content-disposition")).toContain("teff32000_logg5.2.txt");
  expect(await answer.text()).toBe(readFileSync(join(path, "teff32000_logg5.2.txt"), "utf8"));
});

test("a reader cannot ask for millions of pixels that hold no detail", async () => {
  const project = await newProject();
  await project.compute({ name: "g", axes: { teff: 30000, logg: 5.2 }, spectrum: { range: [4000, 4300] } });
  const { get, request } = await newServer(project);
  for (const view of ["export", "spectrum", "validation"])
    await expect(get(`/api/grids/g/${view}?step=0.0001`)).rejects.toThrow("at most 2,000,000 pixels");
  expect((await request("GET", "/api/grids/g/spectrum?step=0.0001&range=4100..4101")).status).toBe(200);
});

test("an export ends before it fills the disk that the database shares", async () => {
  const { store, kept } = await computed();
  const jobs = new ExportJobs(store.settings, Number.POSITIVE_INFINITY);
  const { id } = jobs.start(
    (folder, watch) => exportGrid(store, "a/b", {}, join(folder, "out"), watch),
    "read",
  );
  expect(await jobs.status(id, 20_000)).toMatchObject({
    state: "failed",
    error: expect.stringContaining("no room"),
  });
  expect(readdirSync(join(kept, id))).toEqual([]);
  await jobs.close();
});

test("an archive's link that leaves its folder is refused", async () => {
  const [source, target] = [tempFolder(), tempFolder()];
  symlinkSync("../..", join(source, "out"));
  const chunks = [];
  for await (const chunk of zipFolder(source)) chunks.push(chunk);
  writeFileSync(join(target, "a.zip"), Buffer.concat(chunks));
  mkdirSync(join(target, "a"));
  await expect(unzipFolder(join(target, "a.zip"), join(target, "a"))).rejects.toThrow("leaves its folder");
});
