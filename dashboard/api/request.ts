import type { RefusalBody } from "../../shared/api/schemas.js";
import { Cell } from "../shell/cell.js";
import { signOut, token } from "./token.js";

/** A frozen server or a dropped link gives no error of its own. */
const PATIENCE_MS = 20_000;

export class RequestError extends Error {
  /** `status` is 0 where nothing answered. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  /** Asking again may help. */
  get passing(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

/** Why the page is out of date, while it is. */
export const outage = new Cell<string | undefined>(undefined);

export interface RequestOptions {
  method?: string;
  /** A file goes as it is, and all else as JSON. */
  body?: object;
  signal?: AbortSignal;
  /** The answer may be long in coming. */
  patient?: boolean;
}

/** Asks the API. Throws `RequestError` with the server's own message. */
export async function request(path: string, options: RequestOptions = {}): Promise<Response> {
  const { body, signal, method = body ? "POST" : "GET", patient = method !== "GET" } = options;
  const sent = token.value;
  const isFile = body instanceof Blob;
  const silence = new AbortController();
  const timer = patient ? undefined : setTimeout(() => silence.abort(), PATIENCE_MS);
  const response = await fetch(`api/${path}`, {
    method,
    headers: {
      authorization: `Bearer ${sent}`,
      ...(body && { "content-type": isFile ? "application/octet-stream" : "application/json" }),
    },
    body: isFile ? body : JSON.stringify(body),
    signal: AbortSignal.any(signal ? [signal, silence.signal] : [silence.signal]),
  }).catch(() => undefined);
  clearTimeout(timer);
  signal?.throwIfAborted();
  if (response?.ok) {
    outage.set(undefined);
    return response;
  }
  const status = response?.status ?? 0;
  const refusal: Partial<RefusalBody> = (await response?.json().catch(() => undefined)) ?? {};
  const message =
    refusal.error ??
    (response ? `The server answered with status ${status}.` : "The server does not answer.");
  outage.set([0, 502, 503, 504].includes(status) ? message : undefined);
  const refused = status === 401 || refusal.kind === "too_many_sign_ins";
  if (refused && sent === token.value) signOut(message);
  throw new RequestError(message, status);
}

export async function json<Answer>(path: string, options?: RequestOptions): Promise<Answer> {
  return (await request(path, options)).json();
}

export async function bytes(path: string, options?: RequestOptions): Promise<Uint8Array> {
  return new Uint8Array(await (await request(path, options)).arrayBuffer());
}

/** A link cannot carry the token, so a file is fetched first and then handed to the browser. */
export async function download(path: string, name?: string, signal?: AbortSignal): Promise<void> {
  const response = await request(path, { patient: true, signal });
  const offered = /filename="([^"]+)"/.exec(response.headers.get("content-disposition") ?? "")?.[1];
  const content = new Blob([await response.blob()], { type: "application/octet-stream" });
  const href = URL.createObjectURL(content);
  follow(href, name ?? offered);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Has the browser save what is at an address. */
export function follow(href: string, name = ""): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
