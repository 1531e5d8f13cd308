import type { ErrorRequestHandler } from "express";
import { REFUSAL_STATUS, type RefusalBody, type RefusalKind } from "../shared/api/schemas.js";
import {
  DamagedFile,
  InputError,
  isConnectionError,
  LostClaim,
  messageOf,
  NotFoundError,
  OperationalError,
} from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";

/** An error that only the HTTP server has. */
export class Refusal extends Error {
  override name = "Refusal";
  constructor(
    readonly kind: RefusalKind,
    message: string,
  ) {
    super(message);
  }
}

export function tooLarge(limitBytes: number): Refusal {
  return new Refusal("too_large", `The request is larger than the limit of ${limitBytes / 2 ** 20} MiB.`);
}

/** What a client is told. An error that nobody foresaw goes to the log instead. */
export function describeError(error: unknown): RefusalBody {
  const told = (kind: RefusalKind) => ({ kind, error: messageOf(error) });
  if (error instanceof Refusal) return told(error.kind);
  if (error instanceof NotFoundError) return told("not_found");
  if (error instanceof InputError) return told("bad_input");
  if (error instanceof LostClaim) return told("lost_claim");
  if (error instanceof DamagedFile) return told("damaged_file");
  if (isConnectionError(error))
    return { kind: "unavailable", error: `The server cannot reach its database: ${messageOf(error)}` };
  if (error instanceof OperationalError) return told("fault");
  // Express and its body parsers mark their complaints about a request with a status.
  const { status, limit } = error as { status?: number; limit?: number };
  if (status === 413 && limit) return describeError(tooLarge(limit));
  if (status && status < 500)
    return { kind: "bad_input", error: `Cannot read the request: ${messageOf(error)}` };
  log.error(`the server failed at a request: ${error instanceof Error ? error.stack : error}`);
  return { kind: "fault", error: "The server failed at this request. Its log says why." };
}

export const answerError: ErrorRequestHandler = (error, request, response, _next) => {
  if (response.destroyed || request.socket.destroyed) return;
  const body = describeError(error);
  // Only a cut connection can tell a client that the answer it has begun to read is not whole.
  if (response.headersSent) return void response.destroy();
  request.resume(); // A client may not listen until it has sent all.
  if (body.kind === "unauthorized") response.set("WWW-Authenticate", "Bearer");
  response.removeHeader("Content-Disposition");
  response.status(REFUSAL_STATUS[body.kind]).type("json").json(body);
};
