import { useSignal } from "@preact/signals";
import { allRows, list, type MarketRow, marketSettings, perpetualSettings } from "../api/admin";
import { Action } from "../ui/action";
import { Dialog } from "../ui/dialog";
import { Finder, findsMarket } from "../ui/finder";
import { Amount, Form, Select, type Values } from "../ui/form";
import { fixed, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { Commands, Reason } from "./commands";
import { commandsFor, listingCommands } from "./market-commands";
import { change, usePolled } from "./polled";

/** `row` is the market as the dialog found it. Only what differs from that is sent, so as to undo nobody's change. */
function LimitsDialog({ row, onClose }: { row: MarketRow; onClose: () => void }) {
  const settings = [...marketSettings, ...(row.kind ? perpetualSettings : [])];
  async function save(values: Values) {
    const changed = [...settings, "status" as const]
      .map((name) => [name, values[name] ?? "0"] as const)
      .filter(([name, value]) => value !== String(row[name] ?? "0"));
    if (changed.length > 0)
      await change("set_market", { market: row.market, ...Object.fromEntries(changed), why: values.why });
    onClose();
  }
  const statuses = new Set([row.status, "trading", "cancel_only", "halted"]);
  return (
    <Dialog title={`Limits of ${row.market}`} onClose={onClose}>
      <Form label="Limits" class="stack" submit={save}>
        <Select label="Status" name="status" options={[...statuses]} />
        {settings.map((name) => (
          <Amount
            label={words(name)}
            name={name}
            sign="any"
            step={/orders|interval|timeout/.test(name) ? "1" : undefined}
            defaultValue={String(row[name] ?? "")}
            placeholder="none"
          />
        ))}
        <p class="hint">Fees and the price band are fractions: 0.001 is 0.1%.{row.kind && " Times are in seconds."}</p>
        <Reason />
        <button class="primary">Save</button>
      </Form>
    </Dialog>
  );
}

const tones = { trading: "good", auction: "warning", cancel_only: "bad", halted: "bad", delisted: "muted" };

function Actions({ row, edit }: { row: MarketRow; edit: () => void }) {
  const { market, status } = row;
  const isOpen = status === "trading" || status === "auction";
  const toggle = () => change("set_market", { market, status: isOpen ? "halted" : "trading" });
  const commands = commandsFor(row);
  return (
    <>
      {status !== "delisted" && <button onClick={edit}>Limits</button>}
      {status !== "delisted" && <Action act={toggle}>{isOpen ? "Halt" : "Resume"}</Action>}
      {commands.length > 0 && <Commands text="Manage" title={`Manage ${market}`} commands={commands} />}
    </>
  );
}

export function Markets() {
  const [listing, error] = usePolled(() => list("markets", allRows), 3000);
  const search = useSignal("");
  const editing = useSignal<MarketRow | null>(null);

  const columns: Column<MarketRow>[] = [
    { title: "Market", class: "name", cell: ({ market }) => market },
    { title: "Status", cell: ({ status }) => <span class={`badge ${tones[status]}`}>{words(status)}</span> },
    { title: "Price step", class: "number", cell: ({ tick, price_step = tick }) => fixed(String(price_step)) },
    { title: "Size step", class: "number", cell: ({ lot, qty_step = lot }) => fixed(String(qty_step)) },
    ...marketSettings.map((name) => ({
      title: words(name),
      class: "number",
      cell: (row: MarketRow) => (row[name] === undefined ? null : fixed(String(row[name]))),
    })),
    { title: "Actions", class: "actions", cell: (row) => <Actions row={row} edit={() => (editing.value = row)} /> },
  ];
  const rows = listing?.markets.filter(({ market }) => findsMarket(search.value, market));
  const tools = (
    <span class="tools">
      <Finder label="Find a market" text={search} />
      <Commands text="New" title="New listing" commands={listingCommands} />
    </span>
  );
  return (
    <Panel title="Markets" area="whole" tools={tools}>
      <Table columns={columns} rows={rows} error={error} cards keyOf={({ market }) => market} empty="No such market." />
      {editing.value && <LimitsDialog row={editing.value} onClose={() => (editing.value = null)} />}
    </Panel>
  );
}
