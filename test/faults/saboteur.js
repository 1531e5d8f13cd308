/*
 * Preloaded into a real stargrid process (`node --import`), to strike it just after a step of the protocol: a write
 * that changed something, a read from a stream, an answer from the server, a file put on disk, or a program started.
 *
 * An order comes in SABOTAGE or over IPC:
 *   { act, after: 3 }       strikes at the third step from now
 *   { act, at: "regexp" }   at the first step whose name matches
 *   { act, spare: [names] } at the first step of another name
 *   { skewMs }              sets this process's clock off
 *   { diskFull: true }      makes every new file and folder fail with ENOSPC
 * `act` is "kill" (kill -9), "freeze" (SIGSTOP) or "lose" (the step happens, and its answer is a network error).
 */
import childProcess from "node:child_process";
import { writeSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { Redis } from "ioredis";
import { Collection, MongoNetworkError } from "mongodb";
import { EnvHttpProxyAgent } from "undici";

let order;
let skewMs = 0;
let diskFull = false;
/** The stage that this process took work from last. */
let stage = "";

function obey(next) {
  if ("skewMs" in next) skewMs = next.skewMs;
  else if ("diskFull" in next) diskFull = next.diskFull;
  else order = next.act && { ...next };
}
obey(JSON.parse(process.env.SABOTAGE || "{}"));
process.on("message", obey);
process.channel?.unref();

/** Returns true if the step's answer is to be lost. */
function step(what, losable = true) {
  const name = `${stage} ${what}`.trim();
  if (!order || (order.act === "lose" && !losable)) return false;
  if (order.spare?.includes(name) || (order.at && !new RegExp(order.at).test(name)) || --order.after > 0)
    return false;
  const { act } = order;
  order = undefined;
  writeSync(2, `struck (${act}) after: ${name}\n`);
  if (act !== "lose") process.kill(process.pid, act === "kill" ? "SIGKILL" : "SIGSTOP");
  return act === "lose";
}

function around(owner, method, wrapper) {
  const original = owner[method];
  owner[method] = function (...args) {
    return wrapper(() => original.apply(this, args), args, this);
  };
}

/** Names an update by the first field that it writes, which tells a start from a commit or a release. */
function purpose(method, [first, second]) {
  const update =
    method === "bulkWrite" ? Object.values(first[0])[0].update : /update/i.test(method) && second;
  return update ? Object.keys(Object.values([update].flat()[0])[0])[0] : "";
}

const WRITES = "insertOne insertMany updateOne updateMany bulkWrite deleteOne deleteMany findOneAndUpdate";
for (const method of WRITES.split(" ")) {
  around(Collection.prototype, method, async (call, args, { collectionName }) => {
    const result = await call();
    const counts = ["insertedCount", "modifiedCount", "upsertedCount", "deletedCount"].map(
      (key) => result?.[key],
    );
    const changed = method.endsWith("OneAndUpdate") || method === "insertOne" || counts.some(Boolean);
    const field = purpose(method, args);
    const routine = /^(nodes|log_sniffer)$/.test(collectionName) || field === "_ch001_claim.at";
    if (changed && !routine && step(`${collectionName}.${method} ${field}`))
      throw new MongoNetworkError("the answer was lost");
    return result;
  });
}

around(Redis.prototype, "sendCommand", (call, [command]) => {
  const name = command.name.toLowerCase();
  if (/^(xreadgroup|xadd|eval|evalsha|xdel)$/.test(name)) {
    const { resolve, reject } = command;
    command.resolve = (reply) => {
      const stream = /(\w+)_in\b/.exec(command.args.join(" "))?.[1];
      if (reply && name === "xreadgroup") stage = stream;
      const counts = reply || name !== "xreadgroup";
      if (counts && step(`redis.${name} ${stream ?? ""}`)) reject(new Error("the answer was lost"));
      else resolve(reply);
    };
  }
  return call();
});

around(EnvHttpProxyAgent.prototype, "request", async (call, [{ method, path }]) => {
  const response = await call();
  const name = path.replace(/\?.*/, "").split("/").at(-1);
  const emptyTake = name === "take" && Number(response.headers["content-length"]) < 30;
  if (name === "heartbeat" || name === "session" || emptyTake) return response;
  if (name === "take") stage = `${Number(stage) + 1}`;
  if (!step(`${method} ${name}`)) return response;
  await response.body.dump();
  throw new Error("the answer was lost");
});

for (const method of ["writeFile", "rename", "mkdir", "mkdtemp"]) {
  around(fs, method, async (call, [path]) => {
    if (diskFull)
      throw Object.assign(new Error(`ENOSPC: no space left on device, ${path}`), { code: "ENOSPC" });
    if (method === "rename" && /\/cache\//.test(path)) step("download", false);
    const result = await call();
    if (method === "writeFile" && /\/outbox\//.test(path)) step("outbox", false);
    return result;
  });
}

// A line to the supervising shell starts a program.
around(childProcess, "spawn", (call) => {
  const child = call();
  if (!child.stdin) return child;
  around(child.stdin, "write", (write) => {
    const result = write();
    step("program", false);
    return result;
  });
  return child;
});
syncBuiltinESMExports();

writeSync(2, "the saboteur is in place\n");

const trueNow = Date.now;
Date.now = () => trueNow() + skewMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});
