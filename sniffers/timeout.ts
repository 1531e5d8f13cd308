import pTimeout from "p-timeout";
import { OperationalError } from "../shared/runtime/errors.js";

/** Stops waiting for a batch. The batch may still end by itself, which is safe because passes may overlap. */
export function within<T>(timeoutS: number, work: Promise<T>): Promise<T> {
  const message = new OperationalError(`A batch took longer than timeout_s, ${timeoutS} s.`);
  return pTimeout(work, { milliseconds: timeoutS * 1000, message });
}
