import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { packagePath } from "../../shared/runtime/package-root.js";
import { newMark, ownerOf } from "../../shared/runtime/process-mark.js";

test("a dead process's mark stays dead when a running process has its id", async () => {
  const module = JSON.stringify(packagePath("dist/shared/runtime/process-mark.js"));
  const child = execa(process.execPath, ["-e", `import(${module}).then((m) => console.log(m.newMark()))`]);
  const { stdout: mark } = await child;
  expect(ownerOf(mark)).toBe("dead");
  expect(ownerOf(mark.replace(`-${child.pid}-`, `-${process.ppid}-`))).toBe("dead");
  expect([newMark(), `${newMark()}.suffix`, `other-${mark}`].map(ownerOf)).toEqual([
    "alive",
    "alive",
    "unknown",
  ]);
});
