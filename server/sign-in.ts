import { hash, timingSafeEqual } from "node:crypto";
import type { RequestHandler } from "express";
import { rateLimit } from "express-rate-limit";
import { allows, type Role, roleSchema } from "../shared/api/schemas.js";
import { Refusal } from "./refusal.js";
import type { Tokens } from "./tokens.js";

const WRONG_TOKENS_A_MINUTE = 10;

/**
 * Lets a request with a valid token pass, and notes its role. Only wrong tokens are counted and limited: many
 * clients may share an address, and one of them must not lock out the rest.
 */
export function signIn(tokens: Tokens): RequestHandler {
  const digestOf = (token: string) => hash("sha256", token, "buffer");
  const known = roleSchema.options.map((role) => ({ role, digest: digestOf(tokens[role]) }));
  const countFailure = rateLimit({
    windowMs: 60_000,
    limit: WRONG_TOKENS_A_MINUTE,
    validate: false,
    handler: (_request, _response, next) =>
      next(new Refusal("too_many_sign_ins", "The token is wrong, as too many from this address have been.")),
  });
  return (request, response, next) => {
    const token = /^Bearer +(\S+)$/i.exec(request.get("authorization") ?? "")?.[1];
    if (!token) throw new Refusal("unauthorized", 'Send a token, as "Authorization: Bearer …".');
    const digest = digestOf(token);
    response.locals.role = known.find((candidate) => timingSafeEqual(candidate.digest, digest))?.role;
    if (response.locals.role) return next();
    return countFailure(request, response, (error) =>
      next(error ?? new Refusal("unauthorized", "The token is not one of this server's.")),
    );
  };
}

export function requireRole(needed: Role): RequestHandler {
  return (_request, response, next) => {
    const held: Role = response.locals.role;
    if (allows(held, needed)) return next();
    throw new Refusal("forbidden", `This needs the ${needed} token, and the one given is the ${held} token.`);
  };
}
