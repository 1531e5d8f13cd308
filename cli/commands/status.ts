import type { Command } from "commander";
import type { FailedPoint } from "../../grids/status/failures.js";
import type { GridStatus } from "../../grids/status/status.js";
import { connect, gridPath, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("show the progress of one grid, or of all")
    .argument("[grid]", "the grid's name")
    .option("--json", "print JSON")
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid status sdb --json")
    .action(async (name: string | undefined, { json, server }: ServerFlag & { json?: boolean }) => {
      const { MOST_FAILURES, printJson, statusLine, statusNotes, warningsOf } = await import(
        "../status-text.js"
      );
      if (name === undefined) {
        const grids = await readAll(server);
        const lines = grids.map((status) => [statusLine(status), ...warningsOf(status)].join("\n  "));
        return json ? printJson({ grids }) : console.log(lines.join("\n") || "There are no grids yet.");
      }
      const { status, failures } = await readOne(server, name, MOST_FAILURES);
      if (json) printJson({ ...status, failures });
      else console.log([statusLine(status), ...statusNotes(status, failures)].join("\n"));
    });
}

async function readAll(server: string | undefined): Promise<GridStatus[]> {
  if (server === undefined)
    return withStore(async (store) => (await import("../../grids/status/status.js")).allGridStatuses(store));
  const client = await connect(server, "read");
  return (await client.call<{ grids: GridStatus[] }>("GET", "/api/grids")).grids;
}

async function readOne(server: string | undefined, name: string, limit: number) {
  if (server !== undefined) {
    const client = await connect(server, "read");
    const status = await client.call<GridStatus>("GET", gridPath(name));
    const { failures } = await client.call<{ failures: FailedPoint[] }>(
      "GET",
      `${gridPath(name)}/failed-points`,
      { query: { limit } },
    );
    return { status, failures };
  }
  return withStore(async (store) => {
    const { gridStatus } = await import("../../grids/status/status.js");
    const { failedPoints } = await import("../../grids/status/failures.js");
    const { sampleCosts } = await import("../../grids/submit/sample-costs.js");
    const status = await gridStatus(store, name);
    await sampleCosts(store, name);
    return { status, failures: await failedPoints(store, name, limit) };
  });
}
