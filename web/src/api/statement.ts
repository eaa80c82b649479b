// An account's statement, as docs/history.md has it.
import { fetchSigned } from "./admin";

export interface StatementBalance {
  wallet: string;
  asset: string;
  opening: string;
  credits: string;
  /** Negative. */
  debits: string;
  closing: string;
}

export interface StatementLine {
  time: string;
  wallet: string;
  asset: string;
  kind: string;
  amount: string;
  balance: string;
  market: string | null;
  trade: number | null;
  reference: string | null;
}

export interface Statement {
  account: string;
  balances: StatementBalance[];
  lines?: StatementLine[];
}

/** With an `account` it needs an admin's key. Without, it is that of the key's own account. */
export function fetchStatement(query: Partial<Record<string, string>>): Promise<string> {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return fetchSigned(`/${query.account ? "admin" : "account"}/v1/statement?${new URLSearchParams(given).toString()}`);
}
