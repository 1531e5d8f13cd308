const FRESH_MS = 500;
/** An answer is kept this many times as long as it took, so viewers never take much of the database's time. */
const REST_FACTOR = 10;
const LONGEST_MS = 30_000;

/** Answers that many viewers poll for, computed once for them all. */
export class Recent {
  private readonly answers = new Map<string, Promise<unknown>>();

  get<T>(key: unknown[], compute: () => Promise<T>): Promise<T> {
    const name = JSON.stringify(key);
    const known = this.answers.get(name);
    if (known) return known as Promise<T>;
    const began = performance.now();
    const answer = compute();
    const drop = () => this.answers.get(name) === answer && this.answers.delete(name);
    const keepMs = () => Math.min(LONGEST_MS, Math.max(FRESH_MS, REST_FACTOR * (performance.now() - began)));
    answer.then(() => setTimeout(drop, keepMs()).unref(), drop);
    this.answers.set(name, answer);
    return answer;
  }

  /** After a change, so that whoever made it sees it at once. */
  forget(): void {
    this.answers.clear();
  }
}
