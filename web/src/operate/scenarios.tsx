import { useSignal } from "@preact/signals";
import { list } from "../api/admin";
import { Action } from "../ui/action";
import { Confirmed } from "../ui/confirm";
import { Select } from "../ui/form";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { change, usePolled } from "./polled";

export function Scenarios() {
  const [listing, error] = usePolled(() => list("scenario"), 1000);
  const speed = useSignal("1");
  const columns: Column<{ name: string; description: string }>[] = [
    { title: "Name", class: "name", cell: ({ name }) => name },
    { title: "What happens", class: "muted prose", cell: ({ description }) => description },
    {
      title: "Actions",
      class: "actions",
      cell: ({ name }) => (
        <>
          {name === listing?.running && <span class="badge good">{`Running at ${listing.speed}×`}</span>}
          <Action act={() => change("scenario", { name, speed: speed.value })}>Run</Action>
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
  if (listing?.scenarios.length === 0) return null;
  return (
    <Panel title="Scenarios" area="half tall" tools={speeds}>
      <Table columns={columns} rows={listing?.scenarios} error={error} cards keyOf={({ name }) => name} empty="" />
    </Panel>
  );
}

export function Reset({ mode }: { mode: string }) {
  const hint = <p class="hint">A reset takes away every order, trade, deposit and fault since the start.</p>;
  const reset = () => change("reset", {}).then(() => `The ${mode} is as it started.`);
  return (
    <Panel title={mode === "demo" ? "Demo" : "Sandbox"} area="half">
      <div class="row">
        {hint}
        <Confirmed text="Reset" title={`Reset the ${mode}`} verb="Reset everything" act={reset}>
          {hint}
        </Confirmed>
      </div>
    </Panel>
  );
}
