import { Feed } from "../../grids/feed/feed.js";
import type { Store } from "../../shared/db/store.js";
import { counted } from "../../shared/domain/counted.js";
import { keyOf } from "../../shared/domain/digest.js";
import type { Params } from "../../shared/domain/params.js";
import type { GridRecord } from "../../shared/domain/records.js";
import { IS } from "../../shared/queue/channel.js";
import { InputError, messageOf } from "../../shared/runtime/errors.js";
import { periods } from "../../shared/runtime/periods.js";
import { FED_COLLECTIONS } from "../../stages/grid/fed-points.js";
import type { OutsideDeclaration } from "../declarations.js";
import type { Sniffer } from "../sniffer.js";
import { within } from "../timeout.js";
import type { BadRow, Row } from "./fields.js";
import { UnreadColumns } from "./unread-columns.js";

const BAD_ROWS_SHOWN = 100;

/** A pass reads all that its source has, and only then reports the bad rows, so that they lose no other. */
export function feedingSniffer<Declared extends OutsideDeclaration>(
  store: Store,
  declared: Declared,
  read: (pass: SourcePass, declared: Declared) => Promise<void>,
  signal: AbortSignal | undefined,
): Omit<Sniffer, "name"> {
  async function runPass() {
    const feed = await Feed.open(store, declared.grid);
    const pass = new SourcePass(store, feed, declared, signal);
    try {
      await read(pass, declared);
      await feed.close();
    } catch (error) {
      // The position may be past these rows already, so this is their one mention.
      if (pass.complaint && error instanceof Error) error.message = `${messageOf(error)}\n${pass.complaint}`;
      throw error;
    }
    if (pass.complaint) throw new InputError(`${pass.summary}\n${pass.complaint}`);
    return { msg: pass.summary, againInMs: pass.againInMs };
  }
  const periodMs = declared.period_s ? declared.period_s * 1000 : periods(store.settings.leaseMs).pollMs;
  return { pass: runPass, wakesOn: [], periodMs };
}

/** What every outside source does in a pass: feed rows while there is room, count them, and keep its position. */
export class SourcePass {
  againInMs: number | undefined;
  /** For the sniffer log. */
  readonly notes: string[] = [];
  private readonly counts = { read: 0, added: 0, withdrawn: 0, excluded: 0, refused: 0 };
  private readonly complaints: string[] = [];

  constructor(
    readonly store: Store,
    private readonly feed: Feed,
    private readonly declared: OutsideDeclaration,
    private readonly signal: AbortSignal | undefined,
  ) {}

  get grid(): GridRecord {
    return this.feed.grid;
  }

  /** How many rows the next batch may have. With none, the pass ends and a later one goes on. */
  async room(): Promise<number> {
    const { batch_size, stream_limit: limit, grid } = this.declared;
    if (this.signal?.aborted) return 0;
    if (limit === undefined) return batch_size;
    const open = { ...IS.open, _is_enable: 1 as const, grid };
    const waiting = await this.store.points.countDocuments(open, { limit });
    if (waiting === limit) this.notes.push(`the grid has its stream_limit of ${counted(limit)} open points`);
    return Math.min(batch_size, limit - waiting);
  }

  /** A fresh check for columns that might hold an axis and are not read. */
  async unreadColumns(): Promise<UnreadColumns> {
    return new UnreadColumns(await this.feed.optionalAxes(), this.declared.fields);
  }

  /** Takes back a point that was fed as provisional. */
  async withdraw(params: Params): Promise<void> {
    if (await this.feed.withdrawProvisional(params)) this.counts.withdrawn++;
  }

  /** Feeds the rows, and returns those that gave no point, each with its index. */
  async take(rows: Row[]): Promise<(BadRow & { index: number })[]> {
    const points = rows.filter((row) => "params" in row);
    const { added, excluded, refused } = await within(this.declared.timeout_s, this.feed.add(points));
    this.counts.read += rows.length;
    this.counts.added += added;
    this.counts.excluded += excluded;
    const causes = new Map(refused.map(({ point, cause }) => [point, cause]));
    return rows.flatMap((row, index) => {
      const cause = "params" in row ? causes.get(row) : row.cause;
      return cause ? [{ origin: row.origin, cause, index }] : [];
    });
  }

  complain({ origin, cause }: BadRow): void {
    if (this.counts.refused++ < BAD_ROWS_SHOWN) this.complaints.push(`${origin}: ${cause}`);
  }

  /**
   * How far this source has been read for this grid. `identity` is everything that decides what it reads. Callers
   * save a position only after feeding up to it, so passes that overlap can never skip a row.
   */
  async position<State extends object>(...identity: unknown[]) {
    const { _id: grid, first_revision: revision } = this.grid;
    const positions = this.store.db.collection<{ _id: string; grid: string; revision: number; state: State }>(
      FED_COLLECTIONS.positions,
    );
    const _id = keyOf(revision, this.declared.fields, ...identity);
    return {
      state: (await positions.findOne({ _id }, { promoteLongs: false }))?.state,
      save: (state: State) =>
        positions.updateOne({ _id }, { $set: { grid, revision, state } }, { upsert: true }),
    };
  }

  get summary(): string {
    const counts = Object.entries(this.counts).filter(([what, count]) => count > 0 || what === "added");
    return [...counts.map(([what, count]) => `${what} ${count}`), ...new Set(this.notes)].join("; ");
  }

  get complaint(): string {
    const more = this.counts.refused - this.complaints.length;
    return [...this.complaints, ...(more > 0 ? [`and ${counted(more)} more`] : [])].join("\n");
  }
}
