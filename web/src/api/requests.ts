// Binance's WebSocket APIs, of spot and of futures: queries, orders and the user stream.
import { bytesToHex } from "@noble/hashes/utils";
import type { Results as SpotResults, UserEvent } from "./binance";
import { type Credentials, credentials, sign } from "./credentials";
import type { FuturesEvent, Results as FuturesResults } from "./futures";
import { Link, Refusal } from "./link";

/** What is undefined or empty is left out. */
export type Params = Record<string, string | number | boolean | undefined>;

let clockOffset = 0;

/** For the user stream and the queries that must be in order with it. No order waits behind them. */
export class AccountLink<Event> extends Link {
  private listener?: (event: Event) => void;

  constructor(path: string) {
    super({
      path,
      probe: () => this.call("session.status"),
      onEvent: (message) => {
        const { event } = message as { event?: Event };
        if (event) this.listener?.(event);
      },
    });
  }

  /** One listener, until `over` is aborted. */
  async subscribe(over: AbortSignal, listener: (event: Event) => void): Promise<void> {
    this.listener = listener;
    over.addEventListener("abort", () => void this.call("userDataStream.unsubscribe").catch(() => undefined));
    await askSigned("userDataStream.subscribe.signature", {}, { link: this });
  }
}

export const requestLink: Link = new Link({ path: "/ws-api/v3", probe: () => ask("ping") });
export const accountLink = new AccountLink<UserEvent>("/ws-api/v3");
export const futuresLink: Link = new Link({ path: "/ws-fapi/v1", probe: () => ask("GET /fapi/v1/ping") });
export const futuresAccountLink = new AccountLink<FuturesEvent>("/ws-fapi/v1");

type Results = SpotResults & FuturesResults;

/** A method of the futures API is named as its REST route is. */
const linkFor = (method: string) => (method.includes(" /") ? futuresLink : requestLink);

export function venueTime(): number {
  return Date.now() + clockOffset;
}

export function ask<Method extends keyof Results>(
  method: Method,
  params?: Params,
  link = linkFor(method),
): Promise<Results[Method]> {
  return link.call(method, params) as Promise<Results[Method]>;
}

function signed(params: Params, { key, secret }: Credentials): Params {
  const fields = Object.entries<Params[string]>({ ...params, apiKey: key, timestamp: venueTime() })
    .filter(([, value]) => value !== undefined && value !== "")
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const payload = fields.map(([name, value]) => `${name}=${String(value)}`).join("&");
  return { ...Object.fromEntries(fields), signature: bytesToHex(sign(secret, payload)) };
}

const badTimestamp = -1021;

/** A request that was refused for its timestamp did nothing, and is sent once more by the venue's clock. */
export async function askSigned<Method extends keyof Results>(
  method: Method,
  params: Params = {},
  { link = linkFor(method), signer = credentials.peek() } = {},
): Promise<Results[Method]> {
  if (!signer) throw new Refusal("Sign in first.");
  try {
    return await ask(method, signed(params, signer), link);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== badTimestamp) throw error;
    clockOffset = (await ask("time")).serverTime - Date.now();
    return ask(method, signed(params, signer), link);
  }
}
