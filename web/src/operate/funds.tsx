import { list } from "../api/admin";
import { balanceColumns } from "../ui/balance-columns";
import { Amount, Field, Form, Select, type Values } from "../ui/form";
import { Panel } from "../ui/panel";
import { Table } from "../ui/table";
import { change, usePolled } from "./polled";

export function Funds({ account, exists }: { account: string; exists: boolean }) {
  const read = async () => (exists ? (await list("balances", { account })).balances : []);
  const [rows = []] = usePolled(read, 2000, String(exists));
  const [assets] = usePolled(() => list("assets", { limit: "10000" }), 30_000);

  async function move({ op = "deposit", ...terms }: Values) {
    await change(op, { account, ...terms });
    return `${op === "deposit" ? "Deposited" : "Withdrew"} ${terms.amount ?? ""} ${terms.asset ?? ""}.`;
  }
  const empty = exists ? "No funds." : "A first deposit or key opens this account.";
  return (
    <Panel title="Funds" area="third" tools={<small>{account}</small>}>
      <Table columns={balanceColumns} rows={rows} keyOf={({ asset }) => asset} empty={empty} />
      <Form label="Move funds" class="row" submit={move}>
        <Amount label="Amount" name="amount" required />
        <Select label="Asset" name="asset" options={assets?.assets.map(({ asset }) => asset) ?? []} textOf={String} />
        <Field label="Reference" name="reference" placeholder="none" />
        <button name="op" value="deposit">
          Deposit
        </button>
        <button name="op" value="withdraw">
          Withdraw
        </button>
      </Form>
    </Panel>
  );
}
