// The statement, which a trader has of their own account and an operator of any.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Refusal } from "./api/link";
import { fetchStatement, type Statement, type StatementBalance, type StatementLine } from "./api/statement";
import { Opener } from "./ui/dialog";
import { Field, Form } from "./ui/form";
import { day, direction, fixed, moment, words } from "./ui/format";
import { type Column, Table } from "./ui/table";

interface Subject {
  /** Undefined for the key's own. */
  account?: string;
  shard?: number;
}

const dayMs = 86_400_000;

const balanceColumns: Column<StatementBalance>[] = [
  { title: "Asset", class: "name", cell: ({ asset }) => asset },
  { title: "Wallet", cell: ({ wallet }) => words(wallet) },
  ...(["opening", "credits", "debits", "closing"] as const).map((name) => ({
    title: words(name),
    class: "number",
    cell: (row: StatementBalance) => fixed(row[name], 2),
  })),
];

function sourceOf({ market, trade, reference }: StatementLine) {
  return [market, trade && `trade ${trade}`, reference].filter(Boolean).join(", ") || null;
}

const lineColumns: Column<StatementLine>[] = [
  { title: "Time", class: "muted", cell: ({ time }) => moment(Date.parse(time)) },
  { title: "Kind", cell: ({ kind }) => words(kind) },
  { title: "Of", class: "prose", cell: sourceOf },
  { title: "Wallet", cell: ({ wallet }) => words(wallet) },
  {
    title: "Amount",
    class: "number",
    cell: ({ amount, asset }) => (
      <span class={direction(!amount.startsWith("-"))}>{`${fixed(amount, 2)} ${asset}`}</span>
    ),
  },
  { title: "Balance", class: "number", cell: ({ balance }) => fixed(balance, 2) },
];

function download(name: string, csv: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

interface Reading {
  statement?: Statement;
  error?: unknown;
}

/** A period with too many lines still has its balances. */
async function read(query: Partial<Record<string, string>>): Promise<Reading> {
  const parsed = async (lines: string) => JSON.parse(await fetchStatement({ ...query, lines })) as Statement;
  try {
    return { statement: await parsed("true") };
  } catch (error) {
    const mayHaveBalances = error instanceof Refusal && error.code === 422;
    return { statement: mayHaveBalances ? await parsed("false").catch(() => undefined) : undefined, error };
  }
}

const asksForShard = (error: unknown) => error instanceof Refusal && error.code === 400 && /shard/.test(error.message);

function StatementView({ account, shard }: Subject) {
  const [first, last] = [useSignal(""), useSignal("")];
  const reading = useSignal<Reading>({});
  /** Undefined unless the venue is a front, where each shard has a statement of its own. */
  const shardText = useSignal(shard?.toString());
  const to = last.value && day(Date.parse(last.value) + dayMs);
  const query = { account, shard: shardText.value, from: first.value, to };
  useEffect(() => {
    let isCurrent = true;
    reading.value = {};
    void read(query).then((outcome) => {
      if (!isCurrent) return;
      if (shardText.value === undefined && asksForShard(outcome.error)) shardText.value = "0";
      else reading.value = outcome;
    });
    return () => (isCurrent = false);
  }, [first.value, last.value, shardText.value]);

  const { statement, error } = reading.value;
  async function save() {
    const name = ["statement", statement?.account, first.value, last.value].filter(Boolean).join("_");
    download(`${name}.csv`, await fetchStatement({ ...query, format: "csv" }));
  }
  // A year that is still being typed is out of range, and so no date.
  const date = (label: string, chosen: typeof first) => (
    <Field
      label={label}
      type="date"
      min="1970-01-01"
      max="2200-12-31"
      onChange={({ currentTarget: input }) => input.validity.valid && (chosen.value = input.value)}
    />
  );
  const lines = statement?.lines?.map((line, rank) => ({ ...line, rank })).reverse();
  return (
    <div class="statement">
      <Form label="Period" class="row" submit={save} doubt="">
        {date("First day", first)}
        {date("Last day", last)}
        {shardText.value !== undefined && (
          <Field
            label="Shard"
            type="number"
            min={0}
            value={shardText.value}
            onInput={({ currentTarget }) => (shardText.value = currentTarget.value)}
          />
        )}
        <button class="primary">Download CSV</button>
        <p class="hint">Days are in UTC. With none, it runs from the beginning until now.</p>
      </Form>
      <section aria-label="Opening and closing balances">
        <Table
          columns={balanceColumns}
          rows={statement?.balances}
          error={statement ? undefined : error}
          keyOf={({ wallet, asset }) => `${wallet} ${asset}`}
          empty="The account had no funds in this period."
          cards
        />
      </section>
      {statement && (
        <section aria-label="Lines">
          <Table<StatementLine & { rank: number }>
            columns={lineColumns}
            rows={lines}
            error={error}
            keyOf={({ rank }) => rank}
            empty="Nothing moved in this period."
            cards
          />
        </section>
      )}
    </div>
  );
}

export function StatementButton(subject: Subject) {
  return (
    <Opener text="Statement" title={subject.account ? `Statement of ${subject.account}` : "Statement"}>
      {() => <StatementView {...subject} />}
    </Opener>
  );
}
