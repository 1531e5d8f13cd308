import compression from "compression";
import express, { type Express, type Request, type RequestHandler } from "express";
import helmet from "helmet";
import { NotFoundError } from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";
import { packagePath } from "../shared/runtime/package-root.js";
import { answerError, tooLarge } from "./refusal.js";
import { type Route, readInput } from "./route.js";
import { API } from "./routes/index.js";
import type { Services } from "./services.js";
import { requireRole, signIn } from "./sign-in.js";
import type { Tokens } from "./tokens.js";

/** A reader only sends options. The others send grid files, and outcomes as large as a MongoDB document. */
const READER_BODY_BYTES = 2 ** 20;
const BODY_BYTES = 16 * 2 ** 20;

export function createApp(services: Services, tokens: Tokens): Express {
  const app = express();
  app.use(
    helmet({
      contentSecurityPolicy: {
        // Upgrading requests would break the dashboard over plain HTTP on any name but localhost.
        directives: {
          upgradeInsecureRequests: null,
          fontSrc: ["'self'"],
          styleSrc: ["'self'", "'unsafe-inline'"],
        },
      },
      // It would bind every other service on the host's name to HTTPS.
      strictTransportSecurity: false,
    }),
  );
  // Text only: doubles hardly shrink.
  app.use(
    compression({
      level: 1,
      filter: (_, response) => /^text|json|svg/.test(response.get("content-type") ?? ""),
    }),
  );
  app.use(["/api", "/metrics"], signIn(tokens));
  for (const route of API) {
    const { method, path, role } = route;
    const guards = role === "any" || role === "open" ? [] : [requireRole(role)];
    app[method](
      path.replace(/\{(\w+)\}/g, ":$1"),
      ...guards,
      ...bodyParsers(route),
      handler(route, services),
    );
  }
  app.use(express.static(packagePath("dist", "dashboard")));
  app.use((request) => {
    throw new NotFoundError(
      `There is no ${request.method} at this address. /openapi.json lists what there is.`,
    );
  });
  app.use(answerError);
  return app;
}

/** `curl -d` calls any body a form, so the declared type decides only between JSON and a grid file. */
function bodyParsers({ body, takesText, role }: Route): RequestHandler[] {
  if (!body) return [];
  const limit = role === "read" ? READER_BODY_BYTES : BODY_BYTES;
  const anyType = { limit, type: () => true };
  return takesText ? [express.json({ limit }), express.text(anyType)] : [express.json(anyType)];
}

function handler(route: Route, services: Services): RequestHandler {
  return async (request, response) => {
    const gone = new AbortController();
    response.once("close", () => {
      if (!response.writableFinished) gone.abort();
      log.debug(`${request.method} ${route.path} ${response.statusCode}`);
    });
    if (request.socket.destroyed) return;
    response.set("Cache-Control", "private, no-cache");
    const answer = await route.handle({
      ...services,
      ...readInput(route, request),
      content: limited(request, route.takesBytes ?? 0),
      gone: gone.signal,
      response,
    });
    if (!Array.isArray(route.answer) && !response.headersSent) response.json(answer);
  };
}

async function* limited(request: Request, limitBytes: number): AsyncGenerator<Uint8Array> {
  let length = 0;
  if (Number(request.get("content-length")) > limitBytes) throw tooLarge(limitBytes);
  // The request outlives a refusal, which has to be sent on its connection.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    length += chunk.length;
    if (length > limitBytes) throw tooLarge(limitBytes);
    yield chunk;
  }
}
