import { test } from "@jest/globals";
import { killWorkerAtEveryStep } from "./every-step.js";

test("a http worker killed at any step loses nothing", () => killWorkerAtEveryStep("http"));
