// A program, since the library prints to standard output and reads settings from the working folder.
// It puts the mongod that MongoDB, Inc. built for this system at the given path.
import { copyFile, rename, rm } from "node:fs/promises";
import { MongoBinary } from "mongodb-memory-server-core";
import { messageOf } from "../errors.js";

const VERSION = "8.0.23";

const target = process.argv[2] as string;
const downloadDir = `${target}.download`;
try {
  await rm(downloadDir, { recursive: true, force: true });
  await copyFile(await MongoBinary.getPath({ version: VERSION, downloadDir }), `${target}.new`);
  await rename(`${target}.new`, target);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  await rm(downloadDir, { recursive: true, force: true });
}
