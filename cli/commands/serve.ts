import type { Command } from "commander";
import { addServeFlags, type ServeFlags, serve, serverOptions } from "../serving.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  addServeFlags(command.description("serve the API and the dashboard, until stopped"))
    .addHelpText("after", "\nExample:\n  stargrid serve --host 0.0.0.0 --port 8080")
    .action(async (flags: ServeFlags) => {
      const options = await serverOptions(flags);
      await withStore((store, signal) => serve(store, options, signal));
    });
}
