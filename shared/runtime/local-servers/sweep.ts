// A program, run after a command has died holding the servers. Arguments: their folder, and their processes as JSON.
import { z } from "zod";
import { processSchema } from "../processes.js";
import { leavePair } from "./pair.js";

const [folder, servers] = process.argv.slice(2);
await leavePair(folder as string, z.array(processSchema).parse(JSON.parse(servers || "[]")));
