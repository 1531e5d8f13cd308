import winston from "winston";

/** Every level goes to standard error: standard output is for results. */
export const log = winston.createLogger({
  level: process.env.STARGRID_LOG || "info",
  format: winston.format.printf(({ level, message }) => `${new Date().toISOString()} ${level}: ${message}`),
  transports: [new winston.transports.Stream({ stream: process.stderr })],
});
