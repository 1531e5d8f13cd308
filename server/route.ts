import type { Request, Response } from "express";
import { z } from "zod";
import { parseParamFilter } from "../shared/api/filter.js";
import type { Role } from "../shared/api/schemas.js";
import { AXES, type ParamFilter } from "../shared/domain/params.js";
import { InputError } from "../shared/runtime/errors.js";
import type { Services } from "./services.js";

export interface Call<Params = unknown, Query = unknown, Body = unknown> extends Services {
  params: Params;
  query: Query;
  filter: ParamFilter;
  body: Body;
  /** The bytes of a route that `takesBytes`. */
  content: AsyncIterable<Uint8Array>;
  /** Aborts if the client goes away before it has the whole answer. */
  gone: AbortSignal;
  response: Response;
}

/** One operation of the API. The router validates by it, and the OpenAPI document is written from it. */
export interface Route<
  Params extends z.ZodObject = z.ZodObject,
  Query extends z.ZodObject = z.ZodObject,
  Body extends z.ZodType = z.ZodType,
  Answer extends z.ZodType | string[] = z.ZodType | string[],
> {
  method: "get" | "post" | "delete";
  /** With parameters in braces. */
  path: string;
  /** "any": every valid token. "open": none is needed. */
  role: Role | "any" | "open";
  summary: string;
  params?: Params;
  query?: Query;
  /** The query may also hold a value or a range for any axis. */
  filtered?: true;
  body?: Body;
  /** A body that is not JSON is the text of a grid file, and stands for `{text}`. */
  takesText?: true;
  /** The body is a file of up to this many bytes. */
  takesBytes?: number;
  /** The schema of a JSON answer; or the media types of one that the handler sends itself. */
  answer: Answer;
  handle(
    call: Call<z.output<Params>, z.output<Query>, z.output<Body>>,
  ): Promise<Answer extends z.ZodType ? z.input<Answer> : unknown>;
}

export function route<
  Params extends z.ZodObject,
  Query extends z.ZodObject,
  Body extends z.ZodType,
  Answer extends z.ZodType | string[],
>(definition: Route<Params, Query, Body, Answer>): Route {
  return definition as Route;
}

/** The answer of an operation that has nothing to tell. */
export const doneSchema = z.object({ ok: z.literal(true) });
export const DONE = { ok: true } as const;

const NOTHING = z.strictObject({});

/** Nothing of a request reaches a handler but through these schemas. */
export function readInput(definition: Route, request: Request) {
  const entries = Object.entries(request.query);
  const isAxis = ([key]: [string, unknown]) => definition.filtered && AXES.includes(key.toLowerCase());
  const words = entries
    .filter(isAxis)
    .flatMap(([axis, values]) => [values].flat().map((value) => `${axis}=${value}`));
  const query = Object.fromEntries(entries.filter((entry) => !isAxis(entry)));
  const body = typeof request.body === "string" ? { text: request.body } : (request.body ?? {});
  return {
    params: parse("path", definition.params ?? NOTHING, { ...request.params }),
    query: parse("query", definition.query ?? NOTHING, query),
    filter: parseParamFilter(words),
    body: definition.body && parse("body", definition.body, body),
  };
}

function parse<Schema extends z.ZodType>(place: string, schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const mistakes = error.issues.slice(0, 5).map((issue) => {
    const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
    return `${[place, ...issue.path.map(String)].join(".")}: ${message}.`;
  });
  throw new InputError(mistakes.join(" ").slice(0, 2000));
}
