// The futures wallet, and transfers between it and the spot balance.
import { useSignal } from "@preact/signals";
import type { Wallet } from "../../api/futures";
import { askSigned } from "../../api/requests";
import { balances } from "../../state/account";
import { changing, futuresError, wallets } from "../../state/futures-account";
import { walletOf } from "../../state/margin";
import { type Market, markets } from "../../state/markets";
import { Choice } from "../../ui/choice";
import { Opener } from "../../ui/dialog";
import { Amount, bound, closing, Form, Select, type Values } from "../../ui/form";
import { fixed, plain, rounded } from "../../ui/format";
import { type Column, Table } from "../../ui/table";

const ways = { MAIN_UMFUTURE: "Spot to futures", UMFUTURE_MAIN: "Futures to spot" };

function TransferForm({ market, close }: { market: Market; close: () => void }) {
  const perpetuals = [market, ...markets.value.values()].filter(({ isPerpetual }) => isPerpetual);
  const assets = [...new Set(perpetuals.map(({ quote }) => quote))];
  const way = useSignal<keyof typeof ways>("MAIN_UMFUTURE");
  const asset = useSignal(assets[0] ?? "");
  const amountText = useSignal("");
  const isToFutures = way.value === "MAIN_UMFUTURE";
  const most = (isToFutures ? balances.value.get(asset.value)?.free : walletOf(asset.value)?.maxWithdrawAmount) ?? "0";

  async function transfer({ amount = "" }: Values) {
    await changing(askSigned("POST /sapi/v1/asset/transfer", { type: way.value, asset: asset.value, amount }));
    return `Moved ${fixed(amount)} ${asset.value} to ${isToFutures ? "the futures wallet" : "spot"}.`;
  }
  return (
    <Form label="Transfer" class="stack" submit={closing(close, transfer)}>
      <Choice
        label="Direction"
        class="pills"
        options={["MAIN_UMFUTURE", "UMFUTURE_MAIN"]}
        chosen={way}
        textOf={(of) => ways[of]}
      />
      <Select
        label="Asset"
        options={assets}
        textOf={String}
        value={asset.value}
        onChange={({ currentTarget }) => (asset.value = currentTarget.value)}
      />
      <Amount label="Amount" name="amount" unit={asset.value} required autofocus {...bound(amountText)} />
      <p class="hint most">
        {`At most ${fixed(most, 2)} ${asset.value}`}
        <button type="button" onClick={() => (amountText.value = plain(most))}>
          All
        </button>
      </p>
      <button class="primary">Transfer</button>
    </Form>
  );
}

export function Transfer({ market }: { market: Market }) {
  return (
    <Opener text="Transfer" title="Transfer between wallets">
      {(close) => <TransferForm market={market} close={close} />}
    </Opener>
  );
}

const columns: Column<Wallet>[] = [
  { title: "Asset", class: "name", cell: ({ asset }) => asset },
  { title: "Balance", class: "number", cell: ({ balance }) => rounded(Number(balance), 2) },
  { title: "Available", class: "number", cell: ({ availableBalance }) => rounded(Number(availableBalance), 2) },
];

export function Wallets({ empty }: { empty: string }) {
  const rows = wallets.value?.filter(({ balance, crossUnPnl }) => Number(balance) || Number(crossUnPnl));
  return <Table columns={columns} rows={rows} error={futuresError.value} keyOf={({ asset }) => asset} empty={empty} />;
}
