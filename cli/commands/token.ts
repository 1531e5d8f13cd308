import { Argument, type Command } from "commander";
import type { Role } from "../../shared/api/schemas.js";
import { readSettings } from "../../shared/runtime/settings.js";

const ROLES: Role[] = ["control", "read", "worker"];

export function define(command: Command): void {
  command
    .description("print a token of this machine's server")
    .addArgument(new Argument("[role]", "what it allows").choices(ROLES).default("control"))
    .addHelpText("after", "\nExample:\n  stargrid token worker")
    .action(async (role: Role) => {
      const { loadTokens } = await import("../../server/tokens.js");
      console.log((await loadTokens(readSettings()))[role]);
    });
}
