import { useSignal } from "@preact/signals";
import { type AccountRow, list } from "../api/admin";
import { Refusal } from "../api/link";
import { Action } from "../ui/action";
import { Confirmed } from "../ui/confirm";
import { Finder } from "../ui/finder";
import { Field, Form, type Values } from "../ui/form";
import { Panel } from "../ui/panel";
import { explain } from "../ui/refusals";
import { type Column, rowsShown, Table } from "../ui/table";
import { Adjustment } from "./adjustment";
import { type Command, Commands, Reason, tell } from "./commands";
import { Funds } from "./funds";
import { Keys } from "./keys";
import { change, usePolled } from "./polled";

interface Chosen {
  account: string;
  shard?: number;
  /** When it was chosen. */
  wasNew?: boolean;
}

function Freeze({ account, frozen }: AccountRow) {
  const set = (wanted: boolean, why?: string) => change("set_account", { account, frozen: wanted, why });
  if (frozen) return <Action act={() => set(false)}>Unfreeze</Action>;
  return (
    <Confirmed text="Freeze" title={`Freeze ${account}`} verb="Freeze the account" act={({ why }) => set(true, why)}>
      <p class="hint">This cancels all its open orders, and unfreezing does not bring them back.</p>
      <Reason />
    </Confirmed>
  );
}

function commandsFor({ account, closed, fee_tier }: AccountRow): Command[] {
  const reopen: Command = {
    verb: "Reopen the account",
    hint: "It can be funded again, and needs new keys.",
    give: ({ why }) => tell("set_account", { account, closed: false, why }),
  };
  const setTier: Command = {
    verb: "Set the fee tier",
    hint: "A tier has its rates under Fees. With none, the account pays each market’s.",
    fields: <Field label="Tier" name="tier" defaultValue={fee_tier} placeholder="none" />,
    give: ({ tier = "", why }) => tell("set_account", { account, fee_tier: tier, why }),
  };
  const close: Command = {
    verb: "Close the account",
    hint: "It must have no funds, orders or positions. Its keys are revoked, and its history stays.",
    isFinal: true,
    give: ({ why }) => tell("close_account", { account, why }),
  };
  return closed ? [reopen] : [setTier, close];
}

function stateOf({ frozen, closed, fee_tier }: AccountRow) {
  if (closed) return <span class="badge muted">Closed</span>;
  if (frozen) return <span class="badge bad">Frozen</span>;
  return fee_tier ? `Tier ${fee_tier}` : "Active";
}

function FundsAndKeys({ account, shard, wasNew = false }: Chosen) {
  const [exists = !wasNew] = usePolled(async () => {
    if (!wasNew) return true;
    const { accounts } = await list("accounts", { search: account, limit: "1" });
    return accounts[0]?.account === account;
  }, 5000);
  return (
    <>
      <Funds account={account} shard={shard} exists={exists} />
      <Keys account={account} exists={exists} />
    </>
  );
}

export function Accounts() {
  const search = useSignal("");
  const chosen = useSignal<Chosen | undefined>(undefined);
  const wanted = search.value.trim();
  async function read() {
    const found = await list("accounts", { search: wanted, limit: String(rowsShown) });
    chosen.value ??= found.accounts[1] ?? found.accounts[0]; // the first is always `fees`
    return found;
  }
  const [listing, error] = usePolled(read, 5000, wanted);

  /** The venue's refusal of an unknown name tells of one that is nearly the same. */
  async function choose({ account = "" }: Values) {
    try {
      await list("accounts", { account });
      chosen.value = { account };
      return "That account exists already.";
    } catch (refusal) {
      if (!(refusal instanceof Refusal) || refusal.code !== 400) throw refusal;
      chosen.value = { account, wasNew: true };
      return `${explain(refusal)} A first deposit or key opens it.`;
    }
  }

  const columns: Column<AccountRow>[] = [
    {
      title: "Account",
      class: "name",
      cell: ({ account, shard }) => (
        <button
          class="link"
          aria-pressed={account === chosen.value?.account}
          onClick={() => (chosen.value = { account, shard })}
        >
          {account}
        </button>
      ),
    },
    { title: "State", class: "prose", cell: stateOf },
    {
      title: "Actions",
      class: "actions",
      cell: (row) => (
        <>
          {!row.closed && <Freeze {...row} />}
          <Commands text="Manage" title={`Manage ${row.account}`} commands={commandsFor(row)} />
        </>
      ),
    },
  ];
  const tools = (
    <span class="tools">
      <Finder label="Find an account" text={search} />
      <Adjustment />
    </span>
  );
  return (
    <>
      <Panel title="Accounts" area="third" tools={tools}>
        <Table
          columns={columns}
          cards
          rows={listing?.accounts}
          total={listing?.total}
          error={error}
          keyOf={({ account, shard }) => `${shard ?? 0} ${account}`}
          empty="No account has that in its name."
        />
        <Form label="New account" class="row" submit={choose} doubt="">
          <Field label="New account" name="account" required />
          <button>Choose</button>
        </Form>
      </Panel>
      {chosen.value && <FundsAndKeys {...chosen.value} key={chosen.value.account} />}
    </>
  );
}
