import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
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
    /no mongod and no redis-server.*conda create .*apt-get install redis-server/s,
  );
});

test("with Redis and no conda, mongod is downloaded once, and only if its checksum matches", async () => {
  const build = userWith({ mongod: "echo downloaded" });
  await execa("tar", ["czf", "build.tgz", "bin/mongod"], { cwd: build.HOME });
  const archive = readFileSync(join(build.HOME, "build.tgz"));
  let checksum = "0".repeat(32);
  const mirror = createServer(({ url }, response) => response.end(url.endsWith(".md5") ? checksum : archive));
  await once(mirror.listen(0, "127.0.0.1"), "listening");
  const env = {
    ...userWith({ "redis-server": "" }),
    MONGOMS_DOWNLOAD_MIRROR: `http://127.0.0.1:${mirror.address().port}`,
    MONGOMS_USE_HTTP: "true",
  };
  try {
    await expect(findBinaries(env)).rejects.toThrow(/MD5/);
    checksum = createHash("md5").update(archive).digest("hex");
    await findBinaries(env);
  } finally {
    mirror.close();
  }
  expect((await execa((await findBinaries(env)).mongo)).stdout).toBe("downloaded");
});
