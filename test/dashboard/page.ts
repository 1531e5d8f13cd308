import { readFile } from "node:fs/promises";
import { afterAll, beforeAll, expect } from "@jest/globals";
import { TOKENS } from "../support/api.js";
import { afterTest } from "../support/project.js";
import { HOST, launchChromium } from "./chromium.js";

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** Opens the server's link. The test fails if the page throws, or asks for anything outside the server's URL. */
export async function open(server, token = TOKENS.control, device = {}) {
  const origin = server.url.replace("127.0.0.1", HOST);
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...device });
  const page = await context.newPage();
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => {
    const url = new URL(request.url());
    const isOwn = url.protocol === "blob:" || url.href.startsWith(`${origin}/`);
    if (!isOwn || (url.pathname + url.search).includes(token)) faults.push(request.url());
  });
  afterTest(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(`${origin}/#token=${token}`);
  const button = (name) => page.getByRole("button", { name, exact: true });
  return {
    page,
    button,
    visit: (fragment) => page.goto(`${origin}/#${fragment}`),
    /** Presses the button of this name in the open dialog. */
    answer: (name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click(),
    gone: (text) => page.getByText(text).first().waitFor({ state: "detached" }),
    see: (text) => page.getByText(text).first().waitFor(),
    /** Between two places in a box, given as shares of its sides. */
    async drag({ x, y, width, height }, from, to) {
      await page.mouse.move(x + from[0] * width, y + from[1] * height);
      await page.mouse.down();
      await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 3 });
      await page.mouse.up();
    },
    async download(press) {
      const [file] = await Promise.all([page.waitForEvent("download"), press()]);
      return {
        name: file.suggestedFilename(),
        path: await file.path(),
        text: await readFile(await file.path(), "utf8"),
      };
    },
  };
}
