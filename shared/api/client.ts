import { Agent, type IncomingMessage, request } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import {
  DamagedFile,
  errorCode,
  InputError,
  messageOf,
  NotFoundError,
  OperationalError,
  Unreachable,
} from "../runtime/errors.js";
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
  busy: OperationalError,
  damaged_file: DamagedFile,
  fault: Unreachable,
  unavailable: Unreachable,
};
/** A certificate that is wrong now will be wrong later. */
const TLS_FAULT = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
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
  private readonly agent: Agent;

  constructor(
    url: string,
    private readonly token: string,
    private readonly deadlineMs: number,
  ) {
    const parsed = URL.parse(url);
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
      throw new InputError(
        "--server takes a URL such as http://host:8080. The token goes in STARGRID_TOKEN.",
      );
    }
    this.url = parsed.origin + parsed.pathname.replace(/\/+$/, "");
    // With a timeout the agent also drops an idle connection before the server says that it will.
    const options = { keepAlive: true, timeout: 60_000 };
    this.agent = parsed.protocol === "https:" ? new SecureAgent(options) : new Agent(options);
  }

  async call<Answer>(method: string, path: string, sending: Sending = {}): Promise<Answer> {
    return json(this.stream(method, path, sending)).catch((error) => {
      throw error?.name === "SyntaxError" ? this.stranger("with something other than JSON") : error;
    }) as Promise<Answer>;
  }

  /** The answer's bytes. Throws `Unreachable` if they are cut short. */
  async *stream(method: string, path: string, sending: Sending = {}): AsyncGenerator<Uint8Array> {
    const response = await this.send(method, path, sending);
    if (response.statusCode !== 200) throw await this.refusal(response);
    try {
      yield* response;
    } catch (error) {
      throw this.failure(error, sending.signal);
    }
  }

  /** Ends the requests under way, which would keep the process alive until their deadlines. */
  close(): void {
    this.agent.destroy();
  }

  private send(method: string, path: string, { query = {}, json, content, signal, waitMs = 0 }: Sending) {
    const url = new URL(this.url + path);
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
    const body = content ?? (json === undefined ? undefined : Buffer.from(JSON.stringify(json)));
    const headers = {
      authorization: `Bearer ${this.token}`,
      ...(body && { "content-type": content ? "application/octet-stream" : "application/json" }),
      ...(body instanceof Uint8Array && { "content-length": body.length }),
    };
    const silenceMs = Math.min(2 ** 31 - 1, this.deadlineMs + waitMs);
    return new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(
        url,
        { method, headers, signal, agent: this.agent, timeout: silenceMs },
        resolve,
      );
      outgoing.setTimeout(silenceMs, () => outgoing.destroy(new Error(`no answer in ${silenceMs / 1000} s`)));
      outgoing.on("error", (error) => reject(this.failure(error, signal)));
      // A refusal may come before the body has been sent, and then the rest is not wanted.
      outgoing.on("response", (answer) =>
        answer.on("end", () => outgoing.writableEnded || outgoing.destroy()),
      );
      if (!body || (body instanceof Uint8Array && body.length <= SLICE_BYTES)) return void outgoing.end(body);
      const source = Readable.from(body instanceof Uint8Array ? slices(body) : body, { highWaterMark: 1 });
      source.on("error", (error) => {
        reject(error);
        outgoing.destroy();
      });
      source.pipe(outgoing).on("close", () => source.destroy());
    });
  }

  private failure(error: unknown, signal: AbortSignal | undefined): unknown {
    if (signal?.aborted) return signal.reason;
    const why = messageOf(error).trim() || errorCode(error);
    if (errorCode(error) === "EPROTO")
      return new OperationalError(`${this.url} does not speak HTTPS. Check the URL.`);
    if (!TLS_FAULT.test(String(errorCode(error)))) return new Unreachable(`${this.url}: ${why}`);
    return new OperationalError(
      `Cannot trust ${this.url}: ${why}. To trust a certificate of your own, name its file in NODE_EXTRA_CA_CERTS.`,
    );
  }

  private async refusal(response: IncomingMessage): Promise<Error> {
    const { statusCode = 0, headers } = response;
    const { data } = refusalSchema.safeParse(await json(response).catch(() => undefined));
    if (data) {
      const Kind = ERRORS[data.kind];
      return new Kind(Kind === RefusedToken ? `${this.url} refused the token. ${data.error}` : data.error);
    }
    // What follows comes from a proxy, or from a server of another kind.
    if (statusCode >= 500 || statusCode === 408 || statusCode === 429)
      return new Unreachable(`${this.url}: HTTP status ${statusCode}`);
    if (statusCode === 413)
      return new OperationalError(`A proxy at ${this.url} refuses large requests. Raise its limit.`);
    return this.stranger(
      `with HTTP status ${statusCode}${headers.location ? ` for ${headers.location}` : ""}`,
    );
  }

  private stranger(how: string): OperationalError {
    return new OperationalError(`${this.url} answered ${how}, which no stargrid server does. Check the URL.`);
  }
}

/** Written whole, a large body would show no progress until its end. */
function* slices(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += SLICE_BYTES)
    yield bytes.subarray(start, start + SLICE_BYTES);
}
