import { credentials } from "../api/credentials";
import { accountError, balances, ifLoaded } from "../state/account";
import { hasPerpetuals, type Market } from "../state/markets";
import { StatementButton } from "../statement";
import { balanceColumns } from "../ui/balance-columns";
import { Panel } from "../ui/panel";
import { Table } from "../ui/table";
import { Transfer, Wallets } from "./perpetual/wallet";

export function Balances({ market }: { market: Market }) {
  const rank = (asset: string) => [market.quote, market.base].indexOf(asset);
  const rows = [...balances.value.values()].sort((a, b) => rank(b.asset) - rank(a.asset));
  const orSignIn = (text: string) => (credentials.value ? text : "Sign in to see your balances.");
  const tools = credentials.value && (
    <span class="tools">
      {hasPerpetuals.value && <Transfer market={market} />}
      <StatementButton />
    </span>
  );
  if (market.isPerpetual) {
    return (
      <Panel title="Futures wallet" area="balances" tools={tools}>
        <Wallets empty={orSignIn("It is empty. Transfer funds from spot to trade here.")} />
      </Panel>
    );
  }
  return (
    <Panel title="Balances" area="balances" tools={tools}>
      <Table
        columns={balanceColumns}
        rows={ifLoaded(rows)}
        error={accountError.value}
        keyOf={({ asset }) => asset}
        empty={orSignIn("This account has no funds.")}
      />
    </Panel>
  );
}
