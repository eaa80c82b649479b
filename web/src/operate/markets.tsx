import { useSignal } from "@preact/signals";
import { list, type MarketRow, marketSettings } from "../api/admin";
import { notifyFailure } from "../state/notice";
import { Dialog } from "../ui/dialog";
import { Amount, Form, Select, type Values } from "../ui/form";
import { fixed, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { Finder, isFound } from "./finder";
import { change, usePolled } from "./polled";

function LimitsDialog({ row, onClose }: { row: MarketRow; onClose: () => void }) {
  const noLimits = Object.fromEntries(marketSettings.map((name) => [name, "0"]));
  const save = (values: Values) => change("set_market", { market: row.market, ...noLimits, ...values }).then(onClose);
  const statuses = new Set([row.status, "trading", "cancel_only", "halted"]);
  return (
    <Dialog title={`Limits of ${row.market}`} onClose={onClose}>
      <Form label="Limits" class="stack" submit={save}>
        <Select label="Status" name="status" options={[...statuses]} />
        {marketSettings.map((name) => (
          <Amount label={words(name)} name={name} defaultValue={String(row[name] ?? "")} placeholder="none" />
        ))}
        <p class="hint">Fees and the price band are fractions: 0.001 is 0.1%.</p>
        <button class="primary">Save</button>
      </Form>
    </Dialog>
  );
}

export function Markets() {
  const [listing] = usePolled(() => list("markets", { limit: "10000" }), 3000);
  const search = useSignal("");
  const editing = useSignal<MarketRow | null>(null);
  const toggle = ({ market, status }: MarketRow) =>
    notifyFailure(change("set_market", { market, status: status === "trading" ? "halted" : "trading" }));

  const columns: Column<MarketRow>[] = [
    { title: "Market", class: "name", cell: ({ market }) => market },
    {
      title: "Status",
      cell: ({ status }) => <span class={`badge ${status === "trading" ? "good" : "bad"}`}>{words(status)}</span>,
    },
    ...(["tick", "lot", ...marketSettings] as const).map((name) => ({
      title: words(name),
      class: "number wide",
      cell: (row: MarketRow) => (row[name] === undefined ? <span class="muted">–</span> : fixed(String(row[name]))),
    })),
    {
      title: "Actions",
      class: "actions",
      cell: (row) => (
        <>
          <button onClick={() => (editing.value = row)}>Limits</button>
          <button onClick={() => toggle(row)}>{row.status === "trading" ? "Halt" : "Resume"}</button>
        </>
      ),
    },
  ];
  const rows = listing?.markets.filter(({ market }) => isFound(market, search)) ?? [];
  return (
    <Panel title="Markets" area="whole" tools={<Finder label="Find a market" text={search} />}>
      <Table columns={columns} rows={rows} keyOf={({ market }) => market} empty="No markets." />
      {editing.value && <LimitsDialog row={editing.value} onClose={() => (editing.value = null)} />}
    </Panel>
  );
}
