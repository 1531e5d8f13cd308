import type { Command } from "commander";
import { InputError } from "../../shared/runtime/errors.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { interruptSignal } from "../interrupt.js";

export function define(command: Command): void {
  command
    .description("hold the local servers up, and print a read-only MongoDB URL for your own queries")
    .addHelpText("after", "\nExample:\n  stargrid db    # then give the URL to mongosh, in another terminal")
    .action(async () => {
      const { home, project, mongoUrl } = readSettings();
      if (mongoUrl) {
        throw new InputError(
          "STARGRID_MONGO_URL is set, so your results are on that server: query it directly. Unset it to open the local database.",
        );
      }
      const signal = interruptSignal();
      const interrupted = new Promise((resolve) => signal.addEventListener("abort", resolve));
      const { holdLocalServers } = await import("../../shared/runtime/local-servers/hold.js");
      const servers = await holdLocalServers(home);

      const url = new URL(servers.readOnlyMongoUrl);
      url.pathname = project;
      console.log(url.href);
      console.error(`The database "${project}" is open for reading. Press Ctrl-C when you are done.`);

      const stayAlive = setInterval(() => {}, 3_600_000);
      await interrupted;
      clearInterval(stayAlive);
      await servers.release();
    });
}
