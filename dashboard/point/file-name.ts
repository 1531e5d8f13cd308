import { formatParams } from "../../shared/domain/axes.js";
import type { Params } from "../../shared/domain/params.js";

/** Names a download for its point, so that those of two points are not confused. */
export function fileNameOf(params: Params, ending: string): string {
  return formatParams(params).replaceAll("=", "").replaceAll(" ", "_") + ending;
}
