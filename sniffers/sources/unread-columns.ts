import { formatParams } from "../../shared/domain/params.js";
import { InputError } from "../../shared/runtime/errors.js";
import type { Fields } from "../declarations.js";
import { type BadRow, isNumeric, type PointRow, type Row } from "./fields.js";

const COLUMNS_SHOWN = 8;

/**
 * No list of names can recognise every heading for an axis. So a column that is not read raises a question, rather
 * than letting an axis take its default in silence. Setting one such axis to `false` under `fields` answers it.
 */
export class UnreadColumns {
  private readonly firstAt = new Map<string, PointRow>();
  /** False if no row can raise a question. */
  private readonly mayAsk: boolean;

  /** `optionalAxes` are those to which the grid gives a default. */
  constructor(
    private readonly optionalAxes: string[],
    fields: Fields,
  ) {
    this.mayAsk = optionalAxes.every((axis) => fields[axis] !== false);
  }

  /** What the user must decide before any of these rows is fed. Rows are also compared with those of earlier calls. */
  question(rows: Iterable<Row>): BadRow | undefined {
    if (!this.mayAsk) return undefined;
    for (const row of rows) {
      if (!("params" in row) || row.unread.size === 0) continue;
      const defaulted = this.optionalAxes.filter((axis) => !(axis in row.params));
      const cause = defaulted.length > 0 && (numericColumns(row) ?? this.collision(row));
      if (!cause) continue;
      const [axis] = defaulted;
      const question = `${cause.text}, while ${listed(defaulted)} would take the grid's default. If a column holds an axis, name it, as in "fields: {${axis}: ${JSON.stringify(cause.column)}}"; abundances are log10 n(X)/n(H). To ignore the other columns, add "${axis}: false" to "fields:"`;
      return { origin: row.origin, cause: question };
    }
    return undefined;
  }

  /** Throws the question, so that the source's position stays before these rows. */
  refuseIfUnclear(rows: Row[]): void {
    const question = this.question(rows);
    if (question) throw new InputError(`${question.origin}: ${question.cause}`);
  }

  private collision(row: PointRow): Cause | undefined {
    const point = formatParams(row.params);
    const first = this.firstAt.get(point) ?? row;
    this.firstAt.set(point, first);
    const column = [...row.unread.keys()].find((name) => first.unread.get(name) !== row.unread.get(name));
    if (column === undefined) return undefined;
    const text = `this differs from ${first.origin} in ${JSON.stringify(column)}, but both would become the point ${point}`;
    return { column, text };
  }
}

interface Cause {
  column: string;
  text: string;
}

function numericColumns({ unread }: PointRow): Cause | undefined {
  const names = [...unread].flatMap(([name, value]) => (isNumeric(value) ? [name] : []));
  const [column] = names;
  if (column === undefined) return undefined;
  return { column, text: `the numbers in ${listed(names.map((name) => JSON.stringify(name)))} are not read` };
}

function listed(names: string[]): string {
  const more = names.length > COLUMNS_SHOWN ? [`${names.length - COLUMNS_SHOWN} more`] : [];
  return new Intl.ListFormat("en-GB").format([...names.slice(0, COLUMNS_SHOWN), ...more]);
}
