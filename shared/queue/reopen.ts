import type { Document } from "mongodb";
import { Channel } from "../domain/channel.js";
import { CHANNEL, FIELD, firstState, type NamedChannel } from "./channel.js";
import type { Queue } from "./queue.js";
import { withSummary } from "./summary.js";

/** The update that makes a closed record ready, with no crashes counted. Its checkpoint stays, as its history. */
export function reopening({ field }: NamedChannel, also: Document = {}): Document {
  const cleared = { [field.failure]: "", [field.crashes]: "", [field.after]: "", [field.reader]: "" };
  return {
    ...also,
    $set: { [field.state]: Channel.Ready, ...also.$set },
    $unset: { ...cleared, ...also.$unset },
  };
}

/** Reopens the closed records that match, and returns how many. `also` is a further update. */
export async function reopen(queue: Queue, filter: Document, also?: Document): Promise<number> {
  const closed = { ...CHANNEL.is.closed, ...filter };
  const { modifiedCount } = await withSummary(queue, closed, () =>
    queue.collection.updateMany(closed, reopening(CHANNEL, also)),
  );
  if (modifiedCount > 0) queue.streams.notifier.notify(`ready:${queue.name}`, "progress");
  return modifiedCount;
}

/**
 * An update pipeline that sets fields and gives a record the recipe of its next step. If that is a new one, the
 * step is due again. A claimed record keeps its claim: publishing notices that the outcome is for the old recipe.
 */
export function withNextRecipe(recipe: string | null, fields: Document): Document[] {
  const due = {
    $and: [{ $ne: ["$next_recipe", { $literal: recipe }] }, { $ne: [`$${FIELD.state}`, Channel.Claimed] }],
  };
  const ifDue = (value: unknown, field: string) => ({ [field]: { $cond: [due, value, `$${field}`] } });
  const literals = Object.entries({ ...fields, next_recipe: recipe }).map(([name, value]) => [
    name,
    { $literal: value },
  ]);
  return [
    {
      $set: {
        ...Object.fromEntries(literals),
        ...ifDue(firstState(recipe), FIELD.state),
        ...ifDue("$$REMOVE", FIELD.failure),
        ...ifDue("$$REMOVE", FIELD.crashes),
      },
    },
  ];
}
