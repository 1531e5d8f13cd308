import { spawn } from "node:child_process";
import { packagePath } from "../package-root.js";
import type { KnownProcess } from "../processes.js";
import { childEnv } from "./child-env.js";

const SCRIPT = 'last=; while read -r line; do last=$line; done; exec "$@" "$last"';

/** A shell that reads a pipe, which closes when this process ends in whatever way, and then runs sweep.js. */
export function startSweeper(folder: string) {
  const sweep = [process.execPath, packagePath("dist/shared/runtime/local-servers/sweep.js"), folder];
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "stargrid-sweeper", ...sweep], {
    cwd: "/",
    detached: true,
    env: childEnv(),
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = new Promise((resolve) => shell.once("close", resolve));
  shell.unref();
  // If someone has killed the shell, the next command does its job.
  shell.stdin.on("error", () => {});
  return {
    tell: (servers: KnownProcess[]) => void shell.stdin.write(`${JSON.stringify(servers)}\n`),
    async dismiss() {
      shell.ref();
      shell.kill("SIGKILL");
      await ended;
    },
  };
}
