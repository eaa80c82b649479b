import { useSignal } from "@preact/signals";
import { type FaultRow, list } from "../api/admin";
import { Action } from "../ui/action";
import { Amount, Field, Form, Select } from "../ui/form";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { change, usePolled } from "./polled";

const kinds: Partial<Record<string, string>> = {
  delay: "Late answers",
  timeout: "Executes, answers -1007",
  no_answer: "Executes, no answer",
  rate_limit: "Rate limit (429)",
  server_error: "Server error (5xx)",
  drop: "Dropped connections",
  depth_gap: "Gap in depth",
  silence: "Silent streams",
  clock_skew: "Clock skew",
  sequence_gap: "Gap in FIX sequence",
  missed_heartbeat: "Missed FIX heartbeats",
};

function detailOf({ by_ms, status }: FaultRow): string {
  if (by_ms !== undefined) return `, ${by_ms} ms`;
  return status === undefined ? "" : `, ${status}`;
}

function endOf({ count_left, seconds_left }: FaultRow): string {
  const ends = [count_left && `${count_left} more`, seconds_left && `${Math.ceil(seconds_left)} s`];
  return ends.filter(Boolean).join(" or ") || "until cleared";
}

const columns: Column<FaultRow>[] = [
  { title: "Fault", cell: (fault) => (kinds[fault.kind] ?? fault.kind) + detailOf(fault) },
  { title: "Account", class: "name", cell: ({ account }) => account ?? "all" },
  { title: "Path", class: "name", cell: ({ path }) => path ?? "any" },
  { title: "Lasts", cell: endOf },
  { title: "Hits", class: "number", cell: ({ hits }) => hits },
  {
    title: "Actions",
    class: "actions",
    cell: ({ id }) => <Action act={() => change("clear_faults", { id })}>Clear</Action>,
  },
];

export function Faults() {
  const [listing, error] = usePolled(() => list("faults"), 1000);
  const kind = useSignal("delay");
  return (
    <Panel title="Faults" area="half">
      <Table
        columns={columns}
        rows={listing?.faults}
        error={error}
        cards
        keyOf={({ id }) => id}
        empty="No fault is on."
      />
      <Form label="New fault" class="row" submit={(values) => change("fault", values)}>
        <Select
          label="Fault"
          name="kind"
          options={Object.keys(kinds)}
          textOf={(option) => kinds[option] ?? option}
          value={kind.value}
          onChange={({ currentTarget }) => (kind.value = currentTarget.value)}
        />
        {["delay", "clock_skew"].includes(kind.value) && <Field label="By" name="by" defaultValue="2s" required />}
        {kind.value === "server_error" && <Amount label="Status" name="status" step="1" placeholder="503" />}
        <Field label="Account" name="account" placeholder="all" />
        <Field label="Path" name="path" placeholder="any" />
        <Amount label="Count" name="count" step="1" placeholder="any" />
        <Field label="For" name="for" defaultValue="30s" placeholder="ever" />
        <button class="primary">Switch on</button>
        <p class="hint">A fault hits this page only if its path is /page.</p>
      </Form>
    </Panel>
  );
}
