import { test } from "@jest/globals";
import { killWorkerAtEveryStep } from "./every-step.js";

test("a direct worker killed at any step loses nothing", () => killWorkerAtEveryStep("direct"));
