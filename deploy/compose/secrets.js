// Makes the stack's secrets once, and deals each service its own. With an argument, prints one for use on the host.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mongoUrls } from "../../dist/shared/runtime/local-servers/mongo.js";
import { redisUrl } from "../../dist/shared/runtime/local-servers/redis.js";
import { newPassword } from "../../dist/shared/runtime/local-servers/state.js";

const { env } = process;
const NAMES = ["key", "password", "reader_password", "redis", "control", "worker"];

/** The stores run as other users than this one. What keeps a file secret is that few services mount its volume. */
function write(name, text) {
  const path = join(env.STARGRID_SECRETS, name);
  writeFileSync(`${path}.new`, text, { mode: 0o644, flush: true });
  renameSync(`${path}.new`, path);
}

const kept = join(env.STARGRID_SECRETS, "all/secrets.json");
if (!existsSync(kept)) {
  write("all/secrets.json", JSON.stringify(Object.fromEntries(NAMES.map((name) => [name, newPassword()]))));
}
const secrets = JSON.parse(readFileSync(kept, "utf8"));

const lines = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `${name}='${value}'\n`)
    .join("");

/** `address` is "host:port". */
const at = (address, url, path = "/") => Object.assign(new URL(url), { host: address, pathname: path }).href;
const mongo = mongoUrls({ ...secrets, port: 1 });
const storeUrls = (mongoAddress, redisAddress) => ({
  STARGRID_MONGO_URL: at(mongoAddress, mongo.mongoUrl),
  STARGRID_REDIS_URL: at(redisAddress, redisUrl({ password: secrets.redis, port: 1 }), ""),
});

const FOR_THE_HOST = {
  link: `http://${env.HOST_SERVER}/#token=${secrets.control}\n`,
  reader: `${at(env.HOST_MONGO, mongo.readOnlyMongoUrl, env.STARGRID_PROJECT)}\n`,
  env: lines({ ...storeUrls(env.HOST_MONGO, env.HOST_REDIS), STARGRID_PROJECT: env.STARGRID_PROJECT }),
};

const asked = process.argv[2];
if (asked === undefined) {
  write("mongo/mongo.key", secrets.key);
  write("redis/redis.conf", `requirepass ${secrets.redis}\n`);
  write("stores/env", lines(storeUrls(env.MONGO, env.REDIS)));
  write("server/env", lines({ STARGRID_TOKEN: secrets.control, STARGRID_WORKER_TOKEN: secrets.worker }));
  write("worker/env", lines({ STARGRID_WORKER_TOKEN: secrets.worker }));
  console.log(`For the dashboard's link, run "docker compose run --rm secrets link".`);
} else if (Object.hasOwn(FOR_THE_HOST, asked)) {
  process.stdout.write(FOR_THE_HOST[asked]);
} else {
  console.error(`There is no secret "${asked}". Ask for one of: ${Object.keys(FOR_THE_HOST).join(", ")}.`);
  process.exitCode = 2;
}
