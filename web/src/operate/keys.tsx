import { useSignal } from "@preact/signals";
import { type KeyRow, list } from "../api/admin";
import { credentials } from "../api/credentials";
import { Confirmed } from "../ui/confirm";
import { CopyField } from "../ui/copy-field";
import { Dialog } from "../ui/dialog";
import { Form, Select, type Values } from "../ui/form";
import { day, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { Reason } from "./commands";
import { change, usePolled } from "./polled";

interface NewKey {
  api_key: string;
  secret: string;
}

const isInUse = ({ api_key }: KeyRow) => api_key === credentials.value?.key.toLowerCase();

function Revoke({ row }: { row: KeyRow }) {
  const { api_key } = row;
  return (
    <Confirmed
      text="Revoke"
      title={`Revoke ${api_key}`}
      verb="Revoke the key"
      act={({ why }) => change("revoke_key", { api_key, why })}
    >
      <p class="hint">Its connections end at once, and it cannot be brought back.</p>
      <Reason />
      {isInUse(row) && (
        <label class="warning">
          <input type="checkbox" required /> This page is signed in with this key. Sign me out for good.
        </label>
      )}
    </Confirmed>
  );
}

const columns: Column<KeyRow>[] = [
  {
    title: "API key",
    class: "name",
    cell: (row) => (
      <>
        <code>{row.api_key}</code> {isInUse(row) && <span class="badge">In use</span>}
      </>
    ),
  },
  { title: "Rights", cell: ({ rights }) => words(rights) },
  { title: "Made", class: "muted", cell: ({ created }) => day(created / 1e6) },
  { title: "Actions", class: "actions", cell: (row) => <Revoke row={row} /> },
];

export function Keys({ account, exists }: { account: string; exists: boolean }) {
  const read = async () => (exists ? (await list("keys", { account })).keys : []);
  const [rows, error] = usePolled(read, 5000, String(exists));
  const made = useSignal<NewKey | null>(null);

  async function make({ rights }: Values) {
    made.value = (await change("key", { account, rights, new_account: !exists })) as NewKey;
  }
  const doubt = "If a new key shows above, nobody has its secret: revoke it.";
  return (
    <Panel title="Keys" area="third" tools={<small>{account}</small>}>
      <Table columns={columns} rows={rows} error={error} keyOf={({ api_key }) => api_key} empty="No keys." cards />
      <Form label="Make a key" class="row" submit={make} doubt={doubt}>
        <Select label="Rights" name="rights" options={["trade", "read", "admin"]} />
        <button>Make a key</button>
      </Form>
      {made.value && (
        <Dialog title="New key" onClose={() => (made.value = null)}>
          <div class="stack">
            <CopyField label="API key" text={made.value.api_key} />
            <CopyField label="Secret" text={made.value.secret} />
            <p class="hint">The secret is shown only now.</p>
          </div>
        </Dialog>
      )}
    </Panel>
  );
}
