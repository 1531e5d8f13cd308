import winston from "winston";

const REPEAT_MS = 1000;
let last = { message: undefined as unknown, atMs: 0 };

/** An outage makes every slot of a worker say the same thing at once. */
const once = winston.format((entry) => {
  if (entry.message === last.message && performance.now() - last.atMs < REPEAT_MS) return false;
  last = { message: entry.message, atMs: performance.now() };
  return entry;
});

/** Every level goes to standard error: standard output is for results. */
export const log = winston.createLogger({
  level: process.env.STARGRID_LOG || "info",
  format: winston.format.combine(
    once(),
    winston.format.printf(({ level, message }) => `${new Date().toISOString()} ${level}: ${message}`),
  ),
  transports: [new winston.transports.Stream({ stream: process.stderr })],
});
