import { isScalar } from "yaml";

/**
 * YAML reads `[5,2, 5,4]` as four whole numbers. Says so when a comma in a list is more likely a decimal
 * comma or a thousands separator. `[4,5,6]` and `[3800,6800]` pass.
 */
export function commaInNumber(items: unknown[]): string | undefined {
  const scalars = items.filter((item) => isScalar(item));
  const joins = scalars.slice(1).map((right, i) => {
    const left = scalars[i];
    const text = `${left?.source},${right.source}`;
    const tight = (right.range?.[0] ?? 0) - (left?.range?.[1] ?? 0) === 1;
    return { text, tight, left: Number(left?.value), right: Number(right.value) };
  });
  const suspect = joins.find(({ text, tight }) => tight && /^[-+]?\d+,\d{1,3}$/.test(text));
  if (!suspect) return undefined;

  const rises = joins.every(({ left, right }) => left < right);
  const falls = joins.every(({ left, right }) => left > right);
  const isPlainList =
    joins.every(({ tight }) => tight) &&
    // An abundance list does not leap from below 0 to 3 or more, as -1,5 would.
    (joins.length > 1 ? rises || falls : rises && !(suspect.text.startsWith("-") && suspect.right >= 3));
  if (isPlainList) return undefined;
  return `"${suspect.text}" could be one number or two; write decimals with a point, thousands with no comma, and a space after each comma of a list`;
}
