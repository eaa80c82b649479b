import { useSignal } from "@preact/signals";
import { list } from "../api/admin";
import { notifyFailure } from "../state/notice";
import { Field, Form } from "../ui/form";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { Finder, isFound } from "./finder";
import { Funds } from "./funds";
import { Keys } from "./keys";
import { change, usePolled } from "./polled";

interface AccountRow {
  account: string;
  frozen: boolean;
}

export function Accounts() {
  const [listing] = usePolled(() => list("accounts", { limit: "10000" }), 5000);
  const search = useSignal("");
  const wanted = useSignal<string | undefined>(undefined);
  const all = listing?.accounts ?? [];
  const chosen = wanted.value ?? (all[1] ?? all[0])?.account; // the first is always `fees`
  const exists = all.some(({ account }) => account === chosen) || all.length < (listing?.total ?? 0);

  const columns: Column<AccountRow>[] = [
    {
      title: "Account",
      cell: ({ account }) => (
        <button class="link" aria-pressed={account === chosen} onClick={() => (wanted.value = account)}>
          {account}
        </button>
      ),
    },
    { title: "State", cell: ({ frozen }) => (frozen ? <span class="badge bad">Frozen</span> : "Active") },
    {
      title: "Actions",
      class: "actions",
      cell: ({ account, frozen }) => (
        <button onClick={() => notifyFailure(change("set_account", { account, frozen: !frozen }))}>
          {frozen ? "Unfreeze" : "Freeze"}
        </button>
      ),
    },
  ];
  const rows = all.filter(({ account }) => isFound(account, search));
  const choose = (account: string | undefined) => Promise.resolve(void (wanted.value = account));
  return (
    <>
      <Panel title="Accounts" area="third" tools={<Finder label="Find an account" text={search} />}>
        <Table columns={columns} rows={rows} keyOf={({ account }) => account} empty="No accounts." />
        <Form label="New account" class="row" submit={({ account }) => choose(account)}>
          <Field label="New account" name="account" required />
          <button>Choose</button>
        </Form>
      </Panel>
      {chosen !== undefined && <Funds account={chosen} exists={exists} key={`funds ${chosen}`} />}
      {chosen !== undefined && <Keys account={chosen} exists={exists} key={`keys ${chosen}`} />}
    </>
  );
}
