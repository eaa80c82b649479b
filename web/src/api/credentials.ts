import { hmac } from "@noble/hashes/hmac";
import { sha256 } from "@noble/hashes/sha2";
import { effect, signal } from "@preact/signals";

export interface Credentials {
  key: string;
  secret: string;
}

/** Kept for the life of the tab. The secret signs here, and is never sent. */
export const credentials = signal(JSON.parse(sessionStorage.getItem("credentials") ?? "null") as Credentials | null);

/** A link signs in by its fragment, which reaches no server, and is at once taken out of the address bar. */
function followLink(): void {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const key = fragment.get("key");
  const secret = fragment.get("secret");
  if (!key || !secret) return;
  history.replaceState(null, "", location.pathname);
  credentials.value = { key, secret };
}

followLink();
addEventListener("hashchange", followLink);
effect(() => sessionStorage.setItem("credentials", JSON.stringify(credentials.value)));

/** Not by WebCrypto, which a page has only on localhost or under TLS. */
export function sign(secret: string, text: string): Uint8Array {
  return hmac(sha256, secret, text);
}
