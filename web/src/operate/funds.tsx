import { bytesToHex, randomBytes } from "@noble/hashes/utils";
import { signal, useSignal } from "@preact/signals";
import { allRows, list } from "../api/admin";
import { NoAnswer } from "../api/link";
import { StatementButton } from "../statement";
import { balanceColumns } from "../ui/balance-columns";
import { Choice } from "../ui/choice";
import { Amount, bound, Field, Form, Select, type Values } from "../ui/form";
import { fixed, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { Table } from "../ui/table";
import { Reason } from "./commands";
import { change, usePolled } from "./polled";

/** It stays from one account to the next. */
const op = signal<"deposit" | "withdraw">("deposit");

export const newReference = () => `page-${bytesToHex(randomBytes(8))}`;

export function Funds({ account, shard, exists }: { account: string; shard?: number; exists: boolean }) {
  const read = async () => (exists ? (await list("balances", { account })).balances : []);
  const [rows, error] = usePolled(read, 2000, String(exists));
  const [assets] = usePolled(() => list("assets", allRows), 30_000);
  const amountText = useSignal("");
  const referenceText = useSignal("");

  /** Each movement has a reference, so that it is made once however often a person, or a browser, sends it. */
  async function move({ amount = "", asset = "", reference: given, why }: Values) {
    const reference = given ?? newReference();
    const isDeposit = op.value === "deposit";
    const fields = { account, asset, amount, reference, why, ...(isDeposit && !exists && { new_account: true }) };
    const { moved } = (await change(op.value, fields).catch((failure: unknown) => {
      if (failure instanceof NoAnswer) referenceText.value = reference;
      throw failure;
    })) as { moved: boolean };
    amountText.value = referenceText.value = "";
    const what = `${fixed(amount)} ${asset}`;
    if (moved || !given) return `${isDeposit ? "Deposited" : "Withdrew"} ${what}.`;
    throw new Error(`Nothing moved now: ${what} was ${isDeposit ? "deposited" : "withdrawn"} before as ${reference}.`);
  }
  const empty = exists ? "No funds." : "A first deposit or key opens this account.";
  const doubt = "The funds may have moved. Send it again with the reference above, and they move only once.";
  const tools = (
    <span class="tools">
      <small>{account}</small>
      {exists && <StatementButton account={account} shard={shard} />}
    </span>
  );
  return (
    <Panel title="Funds" area="third" tools={tools}>
      <Table columns={balanceColumns} rows={rows} error={error} keyOf={({ asset }) => asset} empty={empty} />
      <Form label="Move funds" class="row" submit={move} doubt={doubt}>
        <Choice label="Movement" class="pills" options={["deposit", "withdraw"]} chosen={op} textOf={words} />
        <Amount label="Amount" name="amount" required {...bound(amountText)} />
        <Select
          label="Asset"
          name="asset"
          options={assets?.assets.map(({ asset }) => asset) ?? []}
          textOf={String}
          required
        />
        <Field label="Reference" name="reference" placeholder="automatic" {...bound(referenceText)} />
        <Reason />
        <button class="primary">{words(op.value)}</button>
      </Form>
    </Panel>
  );
}
