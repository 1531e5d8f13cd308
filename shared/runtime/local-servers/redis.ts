import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Launcher } from "./launch.js";
import type { State } from "./state.js";

export const redisLauncher: Launcher = {
  readyLine: "Ready to accept connections",
  patienceMs: 5000,
  prepare(folder, { port, password }) {
    const path = join(folder, "redis.conf");
    // Nothing is saved: the patrol rebuilds the streams from MongoDB.
    const lines = ["bind 127.0.0.1", `port ${port}`, `requirepass ${password}`, 'save ""', "appendonly no"];
    writeFileSync(path, `${lines.join("\n")}\n`, { mode: 0o600 });
    return [path];
  },
};

export function redisUrl({ port, password }: State["redis"]): string {
  return `redis://:${password}@127.0.0.1:${port}`;
}
