import { type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";
import { InputError } from "../runtime/errors.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * The variable that names the proxy for a server, if one is set. Plain HTTP to this machine, as through an SSH tunnel,
 * is never proxied: the proxy would read the token.
 */
export function proxyVariable({ protocol, hostname }: URL, env: NodeJS.ProcessEnv): string | undefined {
  if (protocol === "http:" && LOOPBACK.test(hostname)) return undefined;
  const name = protocol.replace(":", "_proxy");
  return [name, name.toUpperCase()].find((variable) => env[variable]);
}

/** Connects to a server through its proxy, unless there is none or `no_proxy` lists the server. */
export function dispatcherFor(server: URL, deadlineMs: number, env: NodeJS.ProcessEnv): Dispatcher {
  const variable = proxyVariable(server, env);
  // As for curl, the scheme may be left out.
  const proxy = variable ? String(env[variable]).replace(/^(?!\w+:\/\/)/, "http://") : "";
  try {
    return new EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      noProxy: env.no_proxy || env.NO_PROXY || "",
      // Most proxies open tunnels only to port 443.
      proxyTunnel: false,
      clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: deadlineMs }),
    });
  } catch (cause) {
    throw new InputError(`${variable} is not a proxy's URL, such as http://proxy.example.org:3128.`, {
      cause,
    });
  }
}
