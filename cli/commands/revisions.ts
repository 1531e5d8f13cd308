import type { Command } from "commander";
import type { Revision } from "../../grids/submit/revisions.js";
import { plural } from "../../shared/domain/counted.js";
import { positiveInteger } from "../arguments.js";
import { connect, gridPath, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("list a grid's revisions, or print the grid file of one")
    .argument("<grid>", "the grid's name")
    .argument("[revision]", "print this revision's grid file", positiveInteger)
    .option("--json", "print JSON")
    .addOption(serverOption())
    .addHelpText("after", "\nExamples:\n  stargrid revisions sdb\n  stargrid revisions sdb 3 > old.yaml")
    .action(
      async (
        grid: string,
        revision: number | undefined,
        { json, server }: ServerFlag & { json?: boolean },
      ) => {
        const { printJson } = await import("../status-text.js");
        if (revision !== undefined) {
          const text = await readFile(grid, revision, server);
          if (json) printJson({ text });
          else process.stdout.write(text);
          return;
        }
        const revisions = await readList(grid, server);
        if (json) printJson({ revisions });
        else console.log((await revisionLines(revisions)).join("\n"));
      },
    );
}

async function readList(grid: string, server: string | undefined): Promise<Revision[]> {
  if (server !== undefined) {
    const client = await connect(server, "read");
    return (await client.call<{ revisions: Revision[] }>("GET", `${gridPath(grid)}/revisions`)).revisions;
  }
  const { listRevisions } = await import("../../grids/submit/revisions.js");
  return withStore((store) => listRevisions(store, grid));
}

async function readFile(grid: string, revision: number, server: string | undefined): Promise<string> {
  if (server !== undefined) {
    const client = await connect(server, "read");
    return (await client.call<{ text: string }>("GET", `${gridPath(grid)}/revisions/${revision}`)).text;
  }
  const { gridFileAt } = await import("../../grids/submit/revisions.js");
  return withStore((store) => gridFileAt(store, grid, revision));
}

async function revisionLines(revisions: Revision[]): Promise<string[]> {
  const { pointChangesText } = await import("../../grids/submit/changes-text.js");
  return revisions.flatMap(({ revision, submitted_at, current, points, changes }) => [
    [
      `${revision}${current ? " (current)" : ""}`.padEnd(14),
      `${submitted_at.slice(0, 16).replace("T", " ")} UTC`,
      changes ? pointChangesText(changes) : plural(points, "point"),
    ].join("  "),
    ...(changes?.reasons ?? []).map((reason) => `    ${reason}`),
  ]);
}
