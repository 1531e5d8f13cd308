import { z } from "zod";
import { InputError } from "../runtime/errors.js";

/** What a token allows. Control includes the other two; they do not include each other. */
export const roleSchema = z.enum(["read", "worker", "control"]);
export type Role = z.infer<typeof roleSchema>;

export function allows(held: Role, needed: Role): boolean {
  return held === needed || held === "control";
}

export const sessionSchema = z.object({ role: roleSchema, project: z.string(), version: z.string() });
export type Session = z.infer<typeof sessionSchema>;

export const REFUSAL_STATUS = {
  bad_input: 400,
  unauthorized: 401,
  forbidden: 403,
  outside_claim: 403,
  not_found: 404,
  lost_claim: 409,
  busy: 409,
  too_large: 413,
  too_many_sign_ins: 429,
  damaged_file: 500,
  fault: 500,
  unavailable: 503,
} as const;
export type RefusalKind = keyof typeof REFUSAL_STATUS;

/** The body of every answer that is not a success. */
export const refusalSchema = z.object({
  kind: z.enum(Object.keys(REFUSAL_STATUS) as RefusalKind[]),
  error: z.string(),
});
export type RefusalBody = z.infer<typeof refusalSchema>;

export const sha256Schema = z.string().regex(/^[0-9a-f]{64}$/, "give a SHA-256 in lower-case hex");

/** A value as it arrives after a trip through JSON. */
export type Json<T> = T extends Date ? string : T extends object ? { [Key in keyof T]: Json<T[Key]> } : T;

/** A token without the line end that a file or a secret store may add. `source` says where it came from. */
export function checkToken(text: string, source: string): string {
  const token = text.trim();
  if (/^[\x21-\x7e]{1,1000}$/.test(token)) return token;
  throw new InputError(
    `${source} is not a token, which is one word of ASCII letters, digits and punctuation.`,
  );
}
