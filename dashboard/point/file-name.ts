import type { Params } from "../../shared/domain/params.js";
import { mainAxes } from "../widgets/quantities.js";

/** Names a download after its point. */
export function fileNameOf(params: Params, ending: string): string {
  const values = mainAxes(Object.keys(params)).map((axis) => `${axis}${params[axis]}`);
  return values.join("_") + ending;
}
