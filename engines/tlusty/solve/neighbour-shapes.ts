import { LRUCache } from "lru-cache";
import { ModelFile } from "../../../shared/domain/model-result.js";
import { formatParams, type Params } from "../../../shared/domain/params.js";
import type { FileRef, Neighbour } from "../../../shared/domain/records.js";
import { DamagedFile } from "../../../shared/runtime/errors.js";
import { log } from "../../../shared/runtime/log.js";
import type { SolveRequest } from "../../engine.js";
import { type Atmosphere, parseAtmosphere } from "../input/atmosphere-file.js";
import { type Shape, shapeOf } from "./shapes.js";

const cache = new LRUCache<string, Shape>({
  maxSize: 32e6,
  sizeCalculation: ({ values }) => values.byteLength,
});

/** What shapes are ratios to: a file of each model, or what `make` gives for a model without it. */
interface Base {
  file: string;
  make?(coords: Params): Promise<Atmosphere | undefined>;
}

export function fileOf({ files }: Neighbour, wanted: string): FileRef | undefined {
  return files.find(({ name }) => name === wanted);
}

/** The neighbours that can be read and have the first one's levels, and their shapes. */
export async function neighbourShapes(read: SolveRequest["read"], neighbours: Neighbour[], base?: Base) {
  const found: Neighbour[] = [];
  const shapes: Shape[] = [];
  for (const neighbour of neighbours) {
    const shape = await shapeOfNeighbour(read, neighbour, base);
    if (!shape || shape.columns !== (shapes[0] ?? shape).columns) continue;
    found.push(neighbour);
    shapes.push(shape);
  }
  return { found, shapes };
}

async function shapeOfNeighbour(read: SolveRequest["read"], neighbour: Neighbour, base?: Base) {
  const model = fileOf(neighbour, ModelFile.Atmosphere);
  if (!model) return undefined;
  const stored = base && fileOf(neighbour, base.file);
  const key = `${model.sha256} ${formatParams(neighbour.coords)} ${stored?.sha256 ?? base?.file}`;
  const cached = cache.get(key);
  if (cached) return cached;
  try {
    const own = stored ? parseAtmosphere(await read(stored)) : await base?.make?.(neighbour.coords);
    if (base && !own) return undefined;
    const shape = shapeOf(parseAtmosphere(await read(model)), own);
    cache.set(key, shape);
    return shape;
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
    log.warn(`${formatParams(neighbour.coords)} of ${neighbour.grid} is no seed: ${error.message}`);
    return undefined;
  }
}
