import { OperationalError } from "../shared/runtime/errors.js";

/** Gives up waiting for work. It may still end by itself, which is safe: passes may overlap. */
export function within<T>(timeoutS: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = () => reject(new OperationalError(`A batch took longer than timeout_s, ${timeoutS} s.`));
    const timer = setTimeout(late, timeoutS * 1000);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
