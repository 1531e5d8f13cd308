import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { findBinaries } from "../../../shared/runtime/local-servers/binaries.js";
import { log } from "../../../shared/runtime/log.js";
import { tempFolder } from "../../support/servers.js";

log.silent = true;

/** A user with an empty home, whose PATH has only these shell scripts. */
function userWith(programs) {
  const HOME = tempFolder("a user");
  const PATH = join(HOME, "bin");
  mkdirSync(PATH);
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(PATH, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
  }
  return { HOME, PATH };
}

const INSTALLER = 'echo "$*" >> "$HOME/calls"; mkdir -p "$5/bin"';
const calls = ({ HOME }) => readFileSync(join(HOME, "calls"), "utf8").trim().split("\n");

test("servers on PATH come first", async () => {
  const env = userWith({ mongod: "", "redis-server": "", conda: "exit 1" });
  expect(await findBinaries(env)).toEqual({ mongo: `${env.PATH}/mongod`, redis: `${env.PATH}/redis-server` });
});

test.each(["micromamba", "mamba", "conda"])("%s installs once for commands that race", async (name) => {
  const env = userWith({ [name]: INSTALLER, "redis-server": "" });
  const expected = {
    mongo: `${env.HOME}/.cache/stargrid/servers/bin/mongod`,
    redis: `${env.PATH}/redis-server`,
  };
  expect(await Promise.all([findBinaries(env), findBinaries(env)])).toEqual([expected, expected]);
  expect(calls(env)).toEqual([expect.stringContaining("--override-channels -c conda-forge mongodb=8.0")]);
});

test("a failed install is explained, and done afresh the next time", async () => {
  const failOnce =
    '[ -e "$HOME/failed" ] || { touch "$HOME/failed"; echo "disk quota exceeded" >&2; exit 1; }';
  const env = userWith({ conda: `${INSTALLER}; ${failOnce}` });
  await expect(findBinaries(env)).rejects.toThrow(/disk quota exceeded/);
  await findBinaries(env);
  expect(calls(env)).toHaveLength(2);
});

test("with nothing to install from, the error has the commands to run", async () => {
  await expect(findBinaries(userWith({}))).rejects.toThrow(
    /no mongod and no redis-server.*Redis 5\.0.*conda create .*apt-get install redis-server/s,
  );
});

test("with Redis and no conda, the error names only what is missing", async () => {
  await expect(findBinaries(userWith({ "redis-server": "" }))).rejects.toThrow("PATH has no mongod. ");
});
