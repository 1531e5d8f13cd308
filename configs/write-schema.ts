import { writeFileSync } from "node:fs";
import { z } from "zod";
import { gridSpecSchema } from "../shared/domain/grid-spec.js";
import { packagePath } from "../shared/runtime/package-root.js";

// Draft 7 is the newest that every common YAML editor reads.
const schema = z.toJSONSchema(gridSpecSchema, { io: "input", target: "draft-7" });
writeFileSync(packagePath("configs", "grid.schema.json"), `${JSON.stringify(schema, null, 2)}\n`);
