import type { RunContext } from "../engine.js";
import { INPUT, runProgram } from "./run/run-program.js";

export async function selfTest(program: string, context: RunContext): Promise<void> {
  await runProgram({ program, inputs: { [INPUT]: "" }, outputs: [] }, context);
}
