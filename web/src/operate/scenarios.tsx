import { useSignal } from "@preact/signals";
import { list } from "../api/admin";
import { notifyFailure } from "../state/notice";
import { Form, Select } from "../ui/form";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { change, usePolled } from "./polled";

export function Scenarios() {
  const [listing] = usePolled(() => list("scenario"), 1000);
  const speed = useSignal("1");
  const columns: Column<{ name: string; description: string }>[] = [
    { title: "Name", class: "name", cell: ({ name }) => name },
    { title: "What happens", class: "muted prose wide", cell: ({ description }) => description },
    {
      title: "Actions",
      class: "actions",
      cell: ({ name }) => (
        <>
          {name === listing?.running && <span class="badge good">{`Running at ${listing.speed}×`}</span>}
          <button onClick={() => notifyFailure(change("scenario", { name, speed: speed.value }))}>Run</button>
        </>
      ),
    },
  ];
  const speeds = (
    <Select
      label="Speed"
      options={["0.5", "1", "2", "5", "10", "100"]}
      textOf={(option) => `${option}×`}
      value={speed.value}
      onChange={({ currentTarget }) => (speed.value = currentTarget.value)}
    />
  );
  return (
    <Panel title="Scenarios" area="half" tools={speeds}>
      <Table columns={columns} rows={listing?.scenarios ?? []} keyOf={({ name }) => name} empty="" />
    </Panel>
  );
}

export function Reset() {
  return (
    <Panel title="Sandbox" area="half">
      <Form label="Reset" class="row" submit={() => change("reset", {}).then(() => "The sandbox is as it started.")}>
        <p class="hint">A reset takes away every order, trade, deposit and fault since the start.</p>
        <button>Reset</button>
      </Form>
    </Panel>
  );
}
