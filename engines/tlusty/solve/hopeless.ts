/**
 * Whether a run should be ended, given the largest change of each iteration so far. Growth alone says nothing:
 * good runs rise to changes of tens, and fall from millions.
 */
export function isHopeless(history: number[]): boolean {
  const lastFour = history.slice(-4);
  const isExploding =
    lastFour.length === 4 && Math.min(...lastFour) > 1e4 && Number(lastFour[3]) > Number(lastFour[0]);
  const [earlier, lastTen] = [history.slice(0, -10), history.slice(-10)];
  const isThrashing = earlier.length >= 5 && Math.min(...lastTen) > Math.max(5, Math.min(...earlier));
  return isExploding || isThrashing;
}

/** Whether a run that came near a solution is now off it again, further than Ng acceleration throws one. */
export function isRelapsing(history: (number | null)[]): boolean {
  const least = Math.min(...history.map((change) => change ?? Infinity));
  return least < 0.1 && Number(history.at(-1)) > Math.max(6 * least, 0.01);
}
