import { expect, test } from "@jest/globals";
import { newServer } from "../support/api.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";
import { open } from "./page.js";

test("a busy worker shows its point; once killed it shows as dead, and the log names it and the point", async () => {
  // With so long a lease, no heartbeat follows the first.
  const project = await newProject({ rules: [{ gate: true }], env: { STARGRID_LEASE_S: "3000" } });
  await project.submit({ name: "sdb", axes: { teff: 30000, logg: 5.4 } });
  project.startSniffers();
  const worker = project.cli(["work", "--slots", "1"]);
  await until(async () => (await project.standIn.runs()).length > 0);
  const { _id: node } = await project.store.nodes.findOne();
  const { page, see, visit } = await open(await newServer(project));
  await visit("/pipeline");
  const row = page.getByRole("row", { name: node }).first();
  await row.getByText("1 of 1").waitFor();
  expect(await row.textContent()).toContain("30000 K");

  worker.kill("SIGKILL");
  await worker;
  await project.standIn.openGate();
  const stop = project.startWorker();
  await row.getByText("died").waitFor();
  await see(`leases taken back 1 (the model of sdb teff=30000 logg=5.4 on ${node})`);
  await stop();
  await page.getByRole("cell", { name: "left", exact: true }).waitFor();
});

test("the log shows the passes that matter, and pages through all of them", async () => {
  const project = await newProject();
  const passes = Array.from({ length: 70 }, (_, i) => ({
    sniffer: "patrol",
    duration: 1,
    msg: `pass ${i}.`,
    at: new Date(1e12 + 1000 * i),
    ...(i === 3 && { notable: true }),
  }));
  await project.store.snifferLog.insertMany(passes);
  const { page, button, see, visit } = await open(await newServer(project));
  const shown = () => page.getByRole("cell", { name: /^pass/ }).allTextContents();
  await visit("/pipeline");
  await see("pass 3.");
  expect(await shown()).toEqual(["pass 3."]);

  await page.getByLabel("Routine passes too").check();
  await see("pass 69.");
  const newest = await shown();
  await button("Older").click();
  await see("pass 0.");
  expect([...newest, ...(await shown())]).toEqual(passes.map(({ msg }) => msg).reverse());
  expect(await button("Older").isDisabled()).toBe(true);
});
