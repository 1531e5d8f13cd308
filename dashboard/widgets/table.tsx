import type { ComponentChildren } from "preact";

export interface Column<Row> {
  title: string;
  cell(row: Row, index: number): ComponentChildren;
  class?: string;
}

interface Props<Row> {
  columns: Column<Row>[];
  rows: Row[];
  class?: string;
  /** The index of a row to set apart. */
  chosen?: number;
}

export function Table<Row>({ columns, rows, class: style = "", chosen }: Props<Row>) {
  return (
    <div class={`scroll ${style}`}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} class={column.class}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index} class={index === chosen ? "chosen" : undefined}>
              {columns.map((column) => (
                <td key={column.title} class={column.class}>
                  {column.cell(row, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
