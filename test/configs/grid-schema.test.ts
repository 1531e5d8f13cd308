import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { z } from "zod";
import { gridSpecSchema } from "../../shared/domain/grid-spec.js";
import { packagePath } from "../../shared/runtime/package-root.js";

test("the shipped JSON Schema is current (npm run schema writes it)", () => {
  const shipped = JSON.parse(readFileSync(packagePath("configs", "grid.schema.json"), "utf8"));
  expect(shipped).toEqual(z.toJSONSchema(gridSpecSchema, { io: "input", target: "draft-7" }));
});
