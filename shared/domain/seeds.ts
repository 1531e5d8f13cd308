import type { Neighbour, Recipe } from "./records.js";

/** In safe steps: how far away a neighbour may be for a run to start from it. */
export const REACH = 4.5;
/** How many of the nearest models are considered for a point. */
export const NEIGHBOURS = 32;

/** The families whose models may seed those of a recipe. */
export function seedFamiliesOf({ family, seed_families = [] }: Pick<Recipe, "family" | "seed_families">) {
  return [family ?? [], seed_families].flat();
}

/**
 * The neighbours that a solver starts from, out of a family's models, nearest first. They all have one physics,
 * because LTE and NLTE models share a family and cannot be interpolated together. It is the point's own physics if
 * such a model is within reach, and otherwise that of the nearest model.
 */
export function usableNeighbours<T extends Pick<Neighbour, "physics" | "distance">>(
  all: T[],
  physics: string,
): T[] {
  const lead = all.find((model) => model.physics === physics && model.distance <= REACH) ?? all[0];
  return all.filter((model) => model.physics === lead?.physics);
}
