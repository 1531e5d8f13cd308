import { OpenApiGeneratorV31, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import { refusalSchema } from "../shared/api/schemas.js";
import type { Route } from "./route.js";

const BYTES = { schema: { type: "string", format: "binary" } } as const;
const condition = z
  .string()
  .optional()
  .describe("A value, or a range such as 30000..35000. Likewise any other axis.");
const FILTER = { teff: condition, logg: condition, loghe: condition };

export function openApiDocument(routes: Route[], version: string) {
  const bearer = { type: "http", scheme: "bearer" } as const;
  return new OpenApiGeneratorV31([
    { type: "component", componentType: "securitySchemes", name: "bearer", component: bearer },
    ...routes.map((route) => ({ type: "route" as const, route: describe(route) })),
  ]).generateDocument({ openapi: "3.1.0", info: { title: "stargrid", version } });
}

const refusal = refusalSchema.meta({ id: "Refusal" });

function describe(route: Route): RouteConfig {
  const { method, path, role, summary, params, query, filtered, body, takesText, takesBytes, answer } = route;
  const json = (schema: z.ZodType) => ({ "application/json": { schema } });
  const content = {
    ...(body && json(body)),
    ...(takesText && { "application/yaml": { schema: z.string() } }),
    ...(takesBytes && { "application/octet-stream": BYTES }),
  };
  return {
    method,
    path,
    summary,
    description:
      { open: "Needs no token.", any: "Needs any token." }[role as string] ?? `Needs the ${role} token.`,
    security: role === "open" ? [] : [{ bearer: [] }],
    request: {
      params,
      query: z.object({ ...(filtered && FILTER), ...query?.shape }),
      ...((body || takesBytes) && { body: { content } }),
    },
    responses: {
      200: {
        description: "Done.",
        content: Array.isArray(answer)
          ? Object.fromEntries(answer.map((type) => [type, BYTES]))
          : json(answer),
      },
      default: { description: "Refused or failed.", content: json(refusal) },
    },
  };
}
