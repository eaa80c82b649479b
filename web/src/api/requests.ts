// Binance's WebSocket API: queries, orders and the user stream.
import { bytesToHex } from "@noble/hashes/utils";
import type { Results, UserEvent } from "./binance";
import { type Credentials, credentials, sign } from "./credentials";
import { Link, Refusal } from "./link";

/** What is undefined or empty is left out. */
export type Params = Record<string, string | number | boolean | undefined>;

let clockOffset = 0;
let userListener: ((event: UserEvent) => void) | undefined;

export const requestLink: Link = new Link({ path: "/ws-api/v3", probe: () => ask("ping") });

/** For the user stream and the queries that must be in order with it. No order waits behind them. */
export const accountLink: Link = new Link({
  path: "/ws-api/v3",
  probe: () => accountLink.call("ping"),
  onEvent(message) {
    const { event } = message as { event?: UserEvent };
    if (event) userListener?.(event);
  },
});

export function onUserEvent(listener: (event: UserEvent) => void): void {
  userListener = listener;
}

export function venueTime(): number {
  return Date.now() + clockOffset;
}

export function ask<Method extends keyof Results>(
  method: Method,
  params?: Params,
  link = requestLink,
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
  { link = requestLink, signer = credentials.peek() } = {},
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
