import type { EngineName } from "../shared/domain/grid-spec.js";
import type { Engine } from "./engine.js";

const loaders: Record<EngineName, () => Promise<{ engine: Engine }>> = {
  tlusty: () => import("./tlusty/engine.js"),
  lte: () => import("./lte/engine.js"),
};

/** An engine is loaded when a grid needs it, which keeps commands quick to start. */
export async function loadEngine(name: EngineName): Promise<Engine> {
  return (await loaders[name]()).engine;
}
