import { MongoClient, type MongoClientOptions, MongoServerSelectionError } from "mongodb";
import { errorCode, InputError, messageOf, OperationalError, Unreachable } from "../runtime/errors.js";
import { MINIMUM_MONGODB } from "../runtime/server-versions.js";

const AUTHENTICATION_FAILED = 18;
/** That of `MINIMUM_MONGODB`. */
const MINIMUM_WIRE_VERSION = 13;
const COMMAND_NOT_FOUND = 59;
/** A lone server that does not answer within this time is down. */
const SELECTION_MS = 5000;

/** A client whose every operation ends within the deadline, and whose writes are journaled. */
export async function connectMongo(url: string, deadlineMs: number, label: string): Promise<MongoClient> {
  // The driver's `timeoutMS` does not end an operation on a frozen server; these do. Callers do the retrying.
  const options: MongoClientOptions = {
    socketTimeoutMS: deadlineMs,
    connectTimeoutMS: deadlineMs,
    waitQueueTimeoutMS: deadlineMs,
    serverSelectionTimeoutMS: Math.min(deadlineMs, SELECTION_MS),
    retryReads: false,
    retryWrites: false,
    readPreference: "primary",
    writeConcern: { w: "majority", journal: true },
    ignoreUndefined: true,
    maxPoolSize: 16,
    appName: "stargrid",
  };
  const lone = newClient(url, options, label);
  try {
    if (!(await greet(lone)).setName) return lone;
  } catch (error) {
    if (!isElecting(error)) return fail(lone, error, label);
  }
  await lone.close();
  // A replica set has no primary during an election, which takes about 12 s by default.
  const patient = newClient(
    url,
    { ...options, serverSelectionTimeoutMS: deadlineMs, retryReads: true },
    label,
  );
  await greet(patient).catch((error) => fail(patient, error, label));
  return patient;
}

function newClient(url: string, options: MongoClientOptions, label: string): MongoClient {
  try {
    return new MongoClient(url, options);
  } catch (error) {
    // The driver quotes what it cannot parse. That may be part of a password, so it is shown only if it cannot be.
    const isSafe = /^mongodb(\+srv)?:\/\/([^/?@]*@)?[^@]*$/.test(url) && !/:\/\/|@/.test(messageOf(error));
    const escaping = `In a user name or password, write each of % : / ? # @ as a %-code, such as %40 for @.`;
    throw new InputError(
      isSafe && !/URI malformed|unescaped/.test(messageOf(error))
        ? `${label}: ${namingOptions(messageOf(error), url)}.`
        : `${label} is not a MongoDB URL (mongodb://user:password@host:27017). ${escaping}`,
      { cause: error },
    );
  }
}

/** The driver gives only the positions of options that it does not know. */
function namingOptions(message: string, url: string): string {
  const keys = [...new URLSearchParams(url.split("?")[1]).keys()];
  const positions = /unsupported options, at position: ([\d, ]+)/.exec(message)?.[1]?.split(",") ?? [];
  const names = positions.map((position) => keys[Number(position) - 1]);
  const arePlain = names.length > 0 && names.every((name) => name && /^[a-z]+$/i.test(name));
  return arePlain && !/password|properties/i.test(url)
    ? `MongoDB has no option ${names.join(" or ")}`
    : message;
}

async function greet(client: MongoClient): Promise<{ setName?: string }> {
  await client.connect();
  const admin = client.db("admin");
  // The driver loads a compressor when it first sends a command that it may compress, which `hello` is not.
  if (client.options.compressors.some((name) => name !== "none")) await admin.command({ ping: 1 });
  const hello = await admin.command({ hello: 1 });
  if (hello.maxWireVersion < MINIMUM_WIRE_VERSION)
    throw new Error(`It has wire version ${hello.maxWireVersion}.`);
  return hello;
}

/** Some member of a replica set answers, and none is the primary. */
function isElecting(error: unknown): boolean {
  const servers = error instanceof MongoServerSelectionError ? error.reason?.servers.values() : undefined;
  return [...(servers ?? [])].some(({ type }) => type === "RSSecondary" || type === "RSOther");
}

async function fail(client: MongoClient, error: unknown, label: string): Promise<never> {
  await client.close();
  const { name, path } = error as NodeJS.ErrnoException;
  const message = `Cannot connect to MongoDB (${label}): ${messageOf(error)}`;
  const because = { cause: error };
  if (name === "MongoMissingDependencyError")
    throw new InputError(
      `${label} asks for something that the MongoDB driver lacks. ${messageOf(error)}`,
      because,
    );
  if (path) throw new InputError(`${label} names a file that cannot be read: ${messageOf(error)}`, because);
  if (errorCode(error) === COMMAND_NOT_FOUND || /wire version/.test(messageOf(error)))
    throw new OperationalError(
      `The MongoDB of ${label} is too old. stargrid needs ${MINIMUM_MONGODB} or later.`,
    );
  if (isElecting(error)) throw new Unreachable(`${message}. Its replica set has no primary.`, because);
  throw new (errorCode(error) === AUTHENTICATION_FAILED ? OperationalError : Unreachable)(message, because);
}
