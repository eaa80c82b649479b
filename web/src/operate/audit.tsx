import { useSignal } from "@preact/signals";
import { list, type OperationRow } from "../api/admin";
import { Field, Form, type Values } from "../ui/form";
import { moment, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { usePolled } from "./polled";

/** `{"settings":{"max_qty":"5"}}` as "max qty 5", without the fields that have a column. */
function textOf(details: unknown, leftOut: string[] = []): string {
  if (Array.isArray(details)) return details.map((each) => textOf(each)).join("; ");
  if (typeof details !== "object" || details === null) return String(details);
  const fields = Object.entries(details).filter(([name]) => !leftOut.includes(name));
  const labelOf = (name: string, value: unknown) => (typeof value === "object" ? "" : `${name.replaceAll("_", " ")} `);
  return fields.map(([name, value]) => labelOf(name, value ?? "") + textOf(value)).join(", ");
}

const columns: Column<OperationRow>[] = [
  { title: "Time, UTC", class: "muted", cell: ({ time }) => moment(Date.parse(time)) },
  { title: "Who", class: "name", cell: ({ operator, key }) => <span title={`Key ${key}`}>{operator ?? key}</span> },
  { title: "Command", cell: ({ op }) => words(op) },
  { title: "Of", class: "name", cell: ({ account, market }) => [account, market].filter(Boolean).join(", ") || null },
  { title: "Reason", class: "name", cell: ({ why }) => why },
  {
    title: "Details",
    class: "muted details",
    cell: ({ details }) => textOf(JSON.parse(details ?? "{}"), ["account", "market", "why"]) || null,
  },
];

export function AuditTrail() {
  const filter = useSignal<Values>({});
  const read = () => list("operations", filter.value as Record<string, string>);
  const [listing, error] = usePolled(read, 3000, JSON.stringify(filter.value));
  return (
    <Panel title="Audit trail" area="whole" tools={<small>the latest 100</small>}>
      <Table
        columns={columns}
        rows={listing?.operations}
        error={error}
        cards
        keyOf={({ shard, seq, op, account }) => JSON.stringify([shard, seq, op, account])}
        empty="No such command has been given."
      />
      <Form label="Filter" class="row" submit={(values) => Promise.resolve((filter.value = values))}>
        <Field label="Account" name="account" placeholder="any" />
        <Field label="Market" name="market" placeholder="any" />
        <Field label="Before" name="to" type="date" />
        <button>Filter</button>
      </Form>
    </Panel>
  );
}
