import { isConnectionError } from "../runtime/errors.js";

/**
 * Runs a batch. If it fails, each half is run separately, so that one bad item costs the others nothing: the item's place
 * in the answer then holds its error. An outage is thrown. `run` must be safe to repeat.
 */
export async function isolating<In, Out>(
  items: In[],
  run: (items: In[]) => Promise<Out[]>,
): Promise<(Out | Error)[]> {
  try {
    return await run(items);
  } catch (error) {
    if (isConnectionError(error)) throw error;
    if (items.length <= 1) return [error as Error];
    const half = items.length >> 1;
    return [...(await isolating(items.slice(0, half), run)), ...(await isolating(items.slice(half), run))];
  }
}
