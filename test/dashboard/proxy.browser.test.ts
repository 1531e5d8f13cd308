import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { newServer, TOKENS } from "../support/api.js";
import { afterTest, newProject } from "../support/project.js";
import { tempFolder } from "../support/servers.js";
import { HOST } from "./chromium.js";
import { open } from "./page.js";

const PREFIX = "/lab/stargrid";

/** Serves `target` over HTTPS under a path, as a site's reverse proxy does. */
async function startProxy(target: string) {
  const cwd = tempFolder();
  await execa(
    "openssl",
    `req -x509 -newkey rsa:2048 -nodes -subj /CN=${HOST} -keyout key -out cert`.split(" "),
    { cwd },
  );
  const [key, cert] = await Promise.all(["key", "cert"].map((name) => readFile(join(cwd, name))));
  const proxy = createServer({ key, cert }, (incoming, outgoing) => {
    const headers = { ...incoming.headers, "x-forwarded-proto": "https", "x-forwarded-for": "192.0.2.1" };
    const forwarded = request(target + incoming.url.slice(PREFIX.length), {
      method: incoming.method,
      headers,
    });
    forwarded.on("response", (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(forwarded).on("error", () => outgoing.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  afterTest(() => proxy.close().closeAllConnections());
  return { url: `https://127.0.0.1:${proxy.address().port}${PREFIX}` };
}

test("behind an HTTPS proxy, under a path, the page shows a grid and downloads from it", async () => {
  const project = await newProject();
  await project.compute({ name: "a/b", axes: { teff: 30000, logg: 5.4 }, spectrum: { range: [4000, 4100] } });
  const proxy = await startProxy((await newServer(project)).url);
  const { page, button, download } = await open(proxy, TOKENS.read, { ignoreHTTPSErrors: true });
  await page.getByRole("link", { name: "a/b" }).click();
  await button("Export").click();
  await page.getByLabel("Format").selectOption("csv");
  expect(await download(() => button("Download").click())).toMatchObject({
    name: "a_b.csv",
    text: expect.stringContaining("30000,5.4,converged"),
  });
  await page.locator(".kiel .u-over").click();
  await button("Download spectrum").click();
  expect((await download(() => button("Download").click())).name).toBe("teff30000_logg5.4.txt");
});
