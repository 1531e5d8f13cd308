import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import { type Command, InvalidArgumentError } from "commander";
import type { ServerOptions } from "../server/listen.js";
import type { Store } from "../shared/db/store.js";
import { InputError, messageOf } from "../shared/runtime/errors.js";
import { readSettings } from "../shared/runtime/settings.js";

export interface ServeFlags {
  host: string;
  port: number;
  tlsCert?: string;
  tlsKey?: string;
}

/** Requests with a valid token are not rate-limited, so only its length protects a token from guessing. */
const SHORTEST_PUBLIC_TOKEN = 16;

export function addServeFlags(command: Command): Command {
  return command
    .option("--port <n>", "the port; 0 takes a free one", portNumber, 8080)
    .option("--host <address>", "the address to listen on; 0.0.0.0 lets other machines in", "127.0.0.1")
    .option("--tls-cert <file>", "serve HTTPS with this PEM certificate")
    .option("--tls-key <file>", "and this PEM key");
}

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give 0 to 65535.");
  return Number(text);
}

/** Does all that can find a mistake in the flags or the tokens, before any server is started. */
export async function serverOptions({ host, port, tlsCert, tlsKey }: ServeFlags): Promise<ServerOptions> {
  if (host === "") throw new InputError("--host is empty. Give an address, or 0.0.0.0 for all of them.");
  const tokens = await (await import("../server/tokens.js")).loadTokens(readSettings());
  const loopback = /^(localhost|::1|127(\.\d+){3})$/.test(host);
  if (!loopback && Object.values(tokens).some((token) => token.length < SHORTEST_PUBLIC_TOKEN)) {
    throw new InputError(
      `A server that other machines can reach needs tokens of ${SHORTEST_PUBLIC_TOKEN} characters or more. Set a longer STARGRID_TOKEN ("openssl rand -hex 24" makes one), or unset it.`,
    );
  }
  if (!tlsCert && !tlsKey) return { host, port, tokens };
  if (!tlsCert || !tlsKey) throw new InputError("--tls-cert and --tls-key go together.");
  try {
    const tls = { cert: await readFile(tlsCert), key: await readFile(tlsKey) };
    createSecureContext(tls);
    return { host, port, tokens, tls };
  } catch (error) {
    throw new InputError(`Cannot use ${tlsCert} and ${tlsKey}: ${messageOf(error)}`);
  }
}

/** Serves while `meanwhile` runs: by default, until `signal` aborts. */
export async function serve(
  store: Store,
  options: ServerOptions,
  signal: AbortSignal,
  meanwhile: () => Promise<unknown> = async () => signal.aborted || once(signal, "abort"),
): Promise<void> {
  const server = await (await import("../server/listen.js")).startServer(store, options);
  try {
    // A token that the user chose is never printed. A fragment is not sent to any server.
    const fragment = store.settings.token ? "" : `#token=${encodeURIComponent(options.tokens.control)}`;
    console.log(`Dashboard: ${server.url}/${fragment}`);
    await meanwhile();
  } finally {
    await server.close();
  }
}
