import type { Store } from "../shared/db/store.js";
import { STAGES } from "../shared/domain/stages.js";
import { type ForwardOptions, forwardSniffer } from "./forward.js";
import { patrolSniffer } from "./patrol/patrol.js";
import type { Sniffer } from "./sniffer.js";

/** The sniffers without which no grid moves: one for each stage, and the patrol. */
export function pipelineSniffers(store: Store, options: ForwardOptions): Sniffer[] {
  return [...STAGES.map((stage) => forwardSniffer(store, stage, options)), patrolSniffer(store)];
}
