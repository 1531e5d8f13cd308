import type { Document } from "mongodb";
import { Channel } from "../domain/records.js";

/** The update that makes a failed record ready, with all its attempts. Its checkpoint stays, as its history. */
export const REOPEN = {
  $set: { _ch001: Channel.Ready },
  $unset: { _ch001_failure: "", _ch001_attempts: "", _ch001_after: "" },
} as const;

/**
 * An update pipeline that sets fields and gives a record the recipe of its next step. If that is a new one, the
 * step is due again. A claimed record keeps its claim: publishing notices that the outcome is for the old recipe.
 */
export function withNextRecipe(recipe: string | null, fields: Document): Document[] {
  const due = {
    $and: [{ $ne: ["$next_recipe", { $literal: recipe }] }, { $ne: ["$_ch001", Channel.Claimed] }],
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
        ...ifDue(firstState(recipe), "_ch001"),
        ...ifDue("$$REMOVE", "_ch001_failure"),
        ...ifDue("$$REMOVE", "_ch001_attempts"),
      },
    },
  ];
}

/** A record with no next step has nothing to wait for. */
export function firstState(nextRecipe: string | null) {
  return nextRecipe === null ? Channel.Done : Channel.Ready;
}
