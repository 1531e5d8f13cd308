import { cp, truncate } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import which from "which";
import { newServer } from "../support/api.js";
import { newProject } from "../support/project.js";
import { tempFolder } from "../support/servers.js";
import { open } from "./page.js";

const withBrowser = which.sync("chromium", { nothrow: true }) ? test : test.skip;

withBrowser("a real failure of SYNSPEC is shown with its own complaint and its log", async () => {
  const installation = tempFolder();
  await cp(process.env.TLUSTY, installation, { recursive: true, dereference: true });
  await truncate(join(installation, "data", "he2prf.dat"), 2000);
  const project = await newProject({ env: { TLUSTY: installation, STARGRID_LEASE_S: "60" } });
  await project.compute({
    name: "sdb",
    axes: { teff: 30000, logg: 5.5, loghe: -2 },
    model: { chain: [{ name: "lte", lte: true, lines: false }] },
    spectrum: { range: [4600, 4700] },
  });
  const { page, see, visit } = await open(await newServer(project));
  await visit("/grids/sdb");
  await see("1 point without a spectrum");
  await page.locator(".failure a").click();
  expect(await page.getByRole("alert").textContent()).toMatch(/^No spectrum\..*SYNSPEC.*End of file/s);
  await page.locator(".log").waitFor();
  expect(await page.getByLabel("Run", { exact: true }).inputValue()).toBe("spectrum");
});
