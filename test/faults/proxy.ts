import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterTest } from "../support/project.js";

/** A way to one of the test's own servers that can go silent, as when a cable is pulled: nothing is closed. */
export async function silenceable(serverUrl: string) {
  const target = new URL(serverUrl);
  const links = new Set();
  let silent = false;
  const proxy = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: Number(target.port), host: target.hostname, noDelay: true });
    const link = { near, far, dead: silent };
    links.add(link);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on("data", (bytes) => link.dead || to.write(bytes));
      from.on("error", () => {});
      from.on("close", () => {
        if (link.dead && from === far) return;
        to.end();
        if (from === near) links.delete(link);
      });
    }
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  afterTest(() => {
    proxy.close();
    for (const { near, far } of links) for (const socket of [near, far]) socket.destroy();
  });
  return {
    url: serverUrl.replace(target.host, `127.0.0.1:${proxy.address().port}`),
    silence() {
      silent = true;
      for (const link of links) link.dead = true;
    },
    /** New connections work again. The old ones stay dead, as behind a router that has forgotten them. */
    restore() {
      silent = false;
    },
  };
}
