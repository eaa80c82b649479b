import type { ComponentChildren } from "preact";

export interface Column<Row> {
  title: string;
  /** "number" aligns it to the right, "wide" hides it on a phone, and "actions" holds buttons. */
  class?: string;
  cell(row: Row): ComponentChildren;
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string | number;
  empty: string;
  /** How many there are, if `rows` is only the first of them. */
  total?: number;
}

const rowsShown = 100;

export function Table<Row>({ columns, rows, keyOf, empty, total = rows.length }: TableProps<Row>) {
  const shown = rows.slice(0, rowsShown);
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col" class={column.class}>
                <span>{column.title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td class={column.class}>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length === 0 && <p class="empty">{empty}</p>}
      {shown.length < total && <p class="empty">{`${shown.length} of ${total} are shown.`}</p>}
    </div>
  );
}
