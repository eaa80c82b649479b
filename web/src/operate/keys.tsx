import { useSignal } from "@preact/signals";
import { type KeyRow, list } from "../api/admin";
import { Dialog } from "../ui/dialog";
import { Field, Form, Select, type Values } from "../ui/form";
import { day, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { change, usePolled } from "./polled";

interface NewKey {
  api_key: string;
  secret: string;
}

export function Keys({ account, exists }: { account: string; exists: boolean }) {
  const [rows = []] = usePolled(
    async () => (exists ? (await list("keys", { account })).keys : []),
    5000,
    String(exists),
  );
  const made = useSignal<NewKey | null>(null);
  const revoking = useSignal<string | null>(null);

  async function make({ rights }: Values) {
    made.value = (await change("key", { account, rights })) as NewKey;
  }
  async function revoke() {
    await change("revoke_key", { api_key: revoking.value });
    revoking.value = null;
  }
  const columns: Column<KeyRow>[] = [
    { title: "API key", cell: ({ api_key }) => <code>{api_key}</code> },
    { title: "Rights", cell: ({ rights }) => words(rights) },
    { title: "Made", class: "wide muted", cell: ({ created }) => day(created / 1e6) },
    {
      title: "Actions",
      class: "actions",
      cell: ({ api_key }) => <button onClick={() => (revoking.value = api_key)}>Revoke</button>,
    },
  ];
  return (
    <Panel title="Keys" area="third" tools={<small>{account}</small>}>
      <Table columns={columns} rows={rows} keyOf={({ api_key }) => api_key} empty="No keys." />
      <Form label="Make a key" class="row" submit={make}>
        <Select label="Rights" name="rights" options={["trade", "read", "admin"]} />
        <button>Make a key</button>
      </Form>
      {made.value && (
        <Dialog title="New key" onClose={() => (made.value = null)}>
          <div class="stack">
            <Field label="API key" value={made.value.api_key} readOnly />
            <Field label="Secret" value={made.value.secret} readOnly />
            <p class="hint">The secret is shown only now.</p>
          </div>
        </Dialog>
      )}
      {revoking.value && (
        <Dialog title={`Revoke ${revoking.value}`} onClose={() => (revoking.value = null)}>
          <Form label="Revoke" class="stack" submit={revoke}>
            <p class="hint">Its connections end at once, and it cannot be brought back.</p>
            <button class="send sell">Revoke the key</button>
          </Form>
        </Dialog>
      )}
    </Panel>
  );
}
