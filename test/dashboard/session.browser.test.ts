import { readFile } from "node:fs/promises";
import { expect, test } from "@jest/globals";
import { packagePath } from "../../shared/runtime/package-root.js";
import { newServer, TOKENS } from "../support/api.js";
import { newProject } from "../support/project.js";
import { open } from "./page.js";

const GRID = { name: "sdb", axes: { teff: [30000, 32000], logg: 5.4 } };

async function openGrid() {
  const project = await newProject();
  await project.submit(GRID);
  const server = await newServer(project);
  const tab = await open(server);
  await tab.see("0 of 2");
  return { ...tab, project, server };
}

test("the bundle holds no library but Preact and uPlot", async () => {
  const licences = await readFile(packagePath("dist", "dashboard", "licenses.md"), "utf8");
  expect(licences.match(/(?<=^## )\S+(?= - \d)/gm)).toEqual(["preact", "uplot"]);
});

test("a view that was left stops polling, and signing out shows no error", async () => {
  const { page, button, see, visit } = await openGrid();
  await visit("/grids/sdb");
  await see("Kiel diagram");
  await visit("/pipeline");
  const nextPoll = () => page.waitForRequest(/api\/nodes/);
  await see("Sniffer log");
  await nextPoll();
  const asked = new Set();
  page.on("request", (request) => asked.add(new URL(request.url()).pathname));
  await nextPoll();
  await nextPoll();
  expect([...asked].sort()).toEqual(["/api/nodes", "/api/sniffer-log", "/api/streams"]);

  await button("Sign out").click();
  await button("Sign in").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("the focus returns to the button that opened a dialog", async () => {
  const { page, button, visit, answer } = await openGrid();
  await visit("/grids/sdb");
  await button("Delete").click();
  await answer("Cancel");
  await page.waitForFunction(() => document.activeElement.textContent === "Delete");
  await button("Export").click();
  await page.keyboard.press("Escape");
  await page.waitForFunction(() => document.activeElement.textContent === "Export");
  expect(await page.getByRole("dialog").count()).toBe(0);
});

test("a link replaces the token in use only with one that the server accepts", async () => {
  const { page, see, visit } = await openGrid();
  for (const token of ["wrong-token", TOKENS.worker]) {
    await visit(`token=${token}`);
    await see("you stay signed in");
    await page.getByRole("button", { name: "Dismiss" }).click();
  }
  await page.reload();
  await page.getByRole("link", { name: "New grid" }).waitFor();
  await visit(`token=${TOKENS.read}`);
  await see("read-only");
  expect(page.url()).not.toContain("token");
});

test("a draft does not outlive signing out", async () => {
  const { page, button, visit } = await openGrid();
  await visit("/submit");
  await page.getByLabel("Grid file").fill("name: secret");
  await button("Sign out").click();
  await page.getByLabel("Token").fill(TOKENS.control);
  await page.keyboard.press("Enter");
  expect(await page.getByLabel("Grid file").inputValue()).toContain("my-grid");
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("secret");
});

test("an action's error goes when the server is back, or when the view changes", async () => {
  const { page, button, visit, project, server } = await openGrid();
  const error = page.locator(".toast").getByRole("alert");
  await visit("/grids/sdb");
  await button("Pause").waitFor();
  await server.close();
  await button("Pause").click();
  expect(await error.textContent()).toContain("does not answer");
  await newServer(project, Number(new URL(server.url).port));
  await error.waitFor({ state: "detached" });

  await page.route(/pause/, (route) => route.fulfill({ status: 400, json: { error: "Refused." } }));
  await button("Pause").click();
  expect(await error.textContent()).toContain("Refused.");
  await visit("/pipeline");
  await error.waitFor({ state: "detached" });
});
