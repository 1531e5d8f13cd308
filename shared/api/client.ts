import type { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import type { Dispatcher } from "undici";
import {
  DamagedFile,
  errorCode,
  InputError,
  LostClaim,
  messageOf,
  NotFoundError,
  OperationalError,
  Unreachable,
} from "../runtime/errors.js";
import { dispatcherFor, proxyVariable } from "./proxy.js";
import { type RefusalKind, refusalSchema } from "./schemas.js";

/** The server does not accept the token, or not for this. Trying again cannot help. */
export class RefusedToken extends InputError {
  override name = "RefusedToken";
}

const ERRORS: Record<RefusalKind, new (message: string) => Error> = {
  bad_input: InputError,
  too_large: InputError,
  not_found: NotFoundError,
  unauthorized: RefusedToken,
  forbidden: RefusedToken,
  too_many_sign_ins: RefusedToken,
  outside_claim: InputError,
  lost_claim: LostClaim,
  busy: OperationalError,
  damaged_file: DamagedFile,
  fault: Unreachable,
  unavailable: Unreachable,
};
/** A certificate that is wrong now will be wrong later. */
const TLS_FAULT = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
const NOT_TLS = /^(EPROTO|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/;
const SLICE_BYTES = 256 * 1024;

export interface Sending {
  query?: Record<string, string | number>;
  json?: unknown;
  content?: Uint8Array | AsyncIterable<Uint8Array>;
  signal?: AbortSignal | undefined;
  /** How long the server may think, beyond the usual deadline. */
  waitMs?: number;
}

/** Requests to a stargrid server. Each fails once nothing has moved for the deadline, however long it is in all. */
export class ApiClient {
  readonly url: string;
  private readonly dispatcher: Dispatcher;
  private readonly proxyVariable: string | undefined;

  constructor(
    url: string,
    private readonly token: string,
    private readonly deadlineMs: number,
    env = process.env,
  ) {
    const parsed = URL.parse(url);
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
      throw new InputError(
        "--server takes a URL such as http://host:8080. The token goes in STARGRID_TOKEN.",
      );
    }
    this.url = parsed.origin + parsed.pathname.replace(/\/+$/, "");
    this.dispatcher = dispatcherFor(parsed, deadlineMs, env);
    this.proxyVariable = proxyVariable(parsed, env);
  }

  async call<Answer>(method: string, path: string, sending: Sending = {}): Promise<Answer> {
    return json(this.stream(method, path, sending)).catch((error) => {
      throw error?.name === "SyntaxError" ? this.notStargrid("with something other than JSON") : error;
    }) as Promise<Answer>;
  }

  /** The answer's bytes. Throws `Unreachable` if they are cut short. */
  async *stream(method: string, path: string, sending: Sending = {}): AsyncGenerator<Uint8Array> {
    const response = await this.send(method, path, sending);
    if (response.statusCode !== 200) throw await this.refusal(response);
    try {
      yield* response.body;
    } catch (error) {
      throw this.failure(error, sending.signal);
    }
  }

  /** Ends the requests under way, which would keep the process alive until their deadlines. */
  close(): void {
    void this.dispatcher.destroy();
  }

  private async send(method: string, path: string, { query, json, content, signal, waitMs = 0 }: Sending) {
    const bytes = content ?? (json === undefined ? undefined : Buffer.from(JSON.stringify(json)));
    const headers = {
      authorization: `Bearer ${this.token}`,
      ...(bytes && { "content-type": content ? "application/octet-stream" : "application/json" }),
      ...(bytes instanceof Uint8Array && { "content-length": String(bytes.length) }),
    };
    let unreadable: unknown;
    // undici's deadline starts afresh with each chunk, so a large body goes in slices.
    async function* chunksOf(source: Uint8Array | AsyncIterable<Uint8Array>) {
      try {
        yield* source instanceof Uint8Array ? slices(source) : source;
      } catch (error) {
        unreadable = error;
        throw error;
      }
    }
    const isWhole = !bytes || (bytes instanceof Uint8Array && bytes.length <= SLICE_BYTES);
    // undici takes any async iterable, though its types name only streams.
    const body = isWhole ? bytes : (chunksOf(bytes) as unknown as Readable);
    const silenceMs = this.deadlineMs + waitMs;
    const limits = { signal, headersTimeout: silenceMs, bodyTimeout: silenceMs };
    const url = new URL(this.url + path);
    for (const [key, value] of Object.entries(query ?? {})) url.searchParams.set(key, String(value));
    const target = { origin: url.origin, path: url.pathname + url.search };
    return this.dispatcher.request({ ...target, method, headers, body, ...limits }).catch((error) => {
      throw unreadable ?? this.failure(error, signal);
    });
  }

  private failure(cause: unknown, signal: AbortSignal | undefined): unknown {
    if (signal?.aborted) return signal.reason;
    const code = String(errorCode(cause));
    const why = /^UND_ERR_\w+_TIMEOUT$/.test(code) ? "no answer in time" : messageOf(cause).trim() || code;
    if (NOT_TLS.test(code))
      return new OperationalError(`${this.url} does not speak HTTPS. Check the URL.`, { cause });
    if (TLS_FAULT.test(code)) {
      return new OperationalError(
        `Cannot trust ${this.url}: ${why}. To trust a certificate of your own, name its file in NODE_EXTRA_CA_CERTS.`,
        { cause },
      );
    }
    return this.unreachable(why, cause);
  }

  private unreachable(why: string, cause?: unknown): Unreachable {
    const hint = this.proxyVariable ? ` (${this.proxyVariable} is set)` : "";
    return new Unreachable(`${this.url}: ${why}${hint}`, { cause });
  }

  private async refusal({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<Error> {
    const { data } = refusalSchema.safeParse(await body.json().catch(() => undefined));
    if (data) {
      const Kind = ERRORS[data.kind];
      return new Kind(Kind === RefusedToken ? `${this.url} refused the token. ${data.error}` : data.error);
    }
    // What follows comes from a proxy, or from a server of another kind.
    if (statusCode >= 500 || statusCode === 408 || statusCode === 429)
      return this.unreachable(`HTTP status ${statusCode}`);
    if (statusCode === 413)
      return new OperationalError(`A proxy at ${this.url} refuses large requests. Raise its limit.`);
    return this.notStargrid(
      `with HTTP status ${statusCode}${headers.location ? ` for ${headers.location}` : ""}`,
    );
  }

  private notStargrid(how: string): OperationalError {
    return new OperationalError(`${this.url} answered ${how}, which no stargrid server does. Check the URL.`);
  }
}

function* slices(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += SLICE_BYTES)
    yield bytes.subarray(start, start + SLICE_BYTES);
}
