import { cp, mkdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { packagePath } from "../../shared/runtime/package-root.js";
import { tempFolder } from "../support/servers.js";

/** These need root, and change the system and not stargrid's files. */
const SYSTEM_STEP = /^(apt-get|install -d) /;

/** npm as a user starts it: with none of the settings of the npm that runs the tests. */
export function npmEnv(): NodeJS.ProcessEnv {
  const own = /^(npm_(package|lifecycle|config_local_prefix)|NODE_ENV$)/;
  const kept = Object.entries(process.env).filter(([name]) => !own.test(name));
  return { ...Object.fromEntries(kept), npm_config_prefer_offline: "true" };
}

/** What `.dockerignore` lets through. It ignores everything, and then lists its exceptions. */
async function buildContext(): Promise<string> {
  const context = tempFolder("context");
  const exceptions = (await readFile(packagePath(".dockerignore"), "utf8")).match(/(?<=^!).+/gm);
  for (const name of await matches(packagePath(), exceptions))
    await cp(packagePath(name), join(context, name), { recursive: true });
  return context;
}

/** As in a Dockerfile, a pattern may match nothing. */
async function matches(cwd: string, patterns: string[]): Promise<string[]> {
  const { stdout } = await execa("bash", ["-O", "nullglob", "-c", `echo ${patterns.join(" ")}`], { cwd });
  return stdout.split(" ");
}

/** Repeats the Dockerfile's steps, each stage in an empty folder that stands for its root. Returns the last stage. */
export async function buildImage() {
  const context = await buildContext();
  const text = (await readFile(packagePath("Dockerfile"), "utf8")).replaceAll("\\\n", "");
  const roots = new Map();
  let stage;
  for (const [, verb, rest] of text.matchAll(/^([A-Z]+) (.*)/gm)) {
    const words = rest.split(/ +/);
    if (verb === "FROM") {
      stage = { root: tempFolder("image"), workdir: "/", env: {} };
      roots.set(`--from=${words[2]}`, stage.root);
    } else if (verb === "WORKDIR") {
      stage.workdir = rest;
      await mkdir(join(stage.root, rest), { recursive: true });
    } else if (verb === "COPY") {
      const from = words[0].startsWith("--") ? roots.get(words.shift()) : context;
      const target = words.pop();
      const to = join(stage.root, resolve(stage.workdir, target));
      const sources = await matches(
        from,
        words.map((word) => `./${word}`),
      );
      await mkdir(target.endsWith("/") ? to : join(to, ".."), { recursive: true });
      await execa("cp", ["-RPp", ...sources, to], { cwd: from });
    } else if (verb === "RUN") {
      const options = { cwd: join(stage.root, stage.workdir), env: npmEnv(), extendEnv: false };
      if (!SYSTEM_STEP.test(rest)) await execa("sh", ["-c", rest], options);
    } else if (verb === "ENV") {
      Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split("="))));
    } else {
      stage[verb.toLowerCase()] = rest.startsWith("[") ? JSON.parse(rest) : rest;
    }
  }
  return stage;
}
