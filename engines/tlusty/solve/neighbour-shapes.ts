import { ModelFile } from "../../../shared/domain/model-result.js";
import { formatParams, type Params } from "../../../shared/domain/params.js";
import type { FileRef, Neighbour } from "../../../shared/domain/records.js";
import { DamagedFile } from "../../../shared/runtime/errors.js";
import { log } from "../../../shared/runtime/log.js";
import type { StageServices } from "../../../stages/stage.js";
import { type Atmosphere, parseAtmosphere } from "../input/atmosphere-file.js";
import { type Shape, shapeOf } from "./blend.js";
import { krige, type Texture } from "./seed-weights.js";

/** Some 32 MB. */
const CACHED_VALUES = 4e6;
const cache = new Map<string, Shape>();

/** What shapes are ratios to: a file of each model, or what `make` gives for a model without it. */
interface Base {
  file: string;
  texture?: Texture;
  make?(coords: Params): Promise<Atmosphere | undefined>;
}

export function fileOf({ files }: Neighbour, wanted: string): FileRef | undefined {
  return files.find(({ name }) => name === wanted);
}

/** The neighbours that can be read and have the first one's levels, their shapes, and their weights at a point. */
export async function neighbourShapes(
  services: StageServices,
  point: Params,
  neighbours: Neighbour[],
  base?: Base,
) {
  const found: Neighbour[] = [];
  const shapes: Shape[] = [];
  for (const neighbour of neighbours) {
    const shape = await shapeOfNeighbour(services, neighbour, base);
    if (!shape || shape.columns !== (shapes[0] ?? shape).columns) continue;
    found.push(neighbour);
    shapes.push(shape);
  }
  const { weights } = krige(
    point,
    found.map(({ coords }) => coords),
    base?.texture,
  );
  return { found, shapes, weights };
}

async function shapeOfNeighbour(services: StageServices, neighbour: Neighbour, base?: Base) {
  const model = fileOf(neighbour, ModelFile.Atmosphere);
  if (!model) return undefined;
  const key = `${model.sha256} ${formatParams(neighbour.coords)} ${base?.file}`;
  const read = async (file: FileRef) => parseAtmosphere(await services.read(file));
  try {
    let shape = cache.get(key);
    if (!shape) {
      const stored = base && fileOf(neighbour, base.file);
      const own = await (stored ? read(stored) : base?.make?.(neighbour.coords));
      if (base && !own) return undefined;
      shape = shapeOf(await read(model), own);
    }
    return remember(key, shape);
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
    log.warn(`${formatParams(neighbour.coords)} of ${neighbour.grid} is no seed: ${error.message}`);
    return undefined;
  }
}

/** The shape that has gone unused for longest makes room. */
function remember(key: string, shape: Shape): Shape {
  cache.delete(key);
  cache.set(key, shape);
  for (const oldest of cache.keys()) {
    if (cache.size * shape.values.length <= CACHED_VALUES) break;
    cache.delete(oldest);
  }
  return shape;
}
