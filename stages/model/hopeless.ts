/**
 * Whether a run should be ended, given the largest change of each iteration so far. Growth alone says nothing:
 * good runs climb to changes of tens, and fall from millions.
 */
export function isHopeless(history: number[]): boolean {
  const lastFour = history.slice(-4);
  const isExploding =
    lastFour.length === 4 && Math.min(...lastFour) > 1e4 && Number(lastFour[3]) > Number(lastFour[0]);
  const [earlier, lastTen] = [history.slice(0, -10), history.slice(-10)];
  const isThrashing = earlier.length >= 5 && Math.min(...lastTen) > Math.max(5, Math.min(...earlier));
  return isExploding || isThrashing;
}

/** Whether a run came near a solution and was thrown off it, further than Ng acceleration ever throws one. */
export function hasRelapsed(history: (number | null)[]): boolean {
  let least = Infinity;
  return history.some((change) => {
    least = Math.min(least, change ?? Infinity);
    return least < 0.1 && Number(change) > 6 * least;
  });
}
