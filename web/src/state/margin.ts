// What follows from the account's positions and wallets.
import type { Position, Wallet } from "../api/futures";
import { marginSettings, positions, wallets } from "./futures-account";

export const isLong = ({ positionAmt }: Position) => !positionAmt.startsWith("-");
export const sizeOf = ({ positionAmt }: Position) => positionAmt.replace("-", "");

export function isIsolated({ symbol }: { symbol: string }): boolean {
  return marginSettings.value.get(symbol)?.marginType === "ISOLATED";
}

export function walletOf(asset: string): Wallet | undefined {
  return wallets.value?.find((wallet) => wallet.asset === asset);
}

export function positionsIn({ symbol }: { symbol: string }): Position[] {
  return positions.value?.filter((position) => position.symbol === symbol) ?? [];
}

/** An isolated position's own, or what a cross position requires at its leverage. */
export function marginOf(position: Position): number {
  if (isIsolated(position)) return Number(position.isolatedWallet);
  return Math.abs(Number(position.notional)) / (marginSettings.value.get(position.symbol)?.leverage ?? NaN);
}

/** Its pool's maintenance margin over its equity. The pool is liquidated at 1. */
export function marginRatioOf(position: Position): number {
  const ratio = (maintenance: number, equity: number) => (equity <= 0 ? Infinity : maintenance / equity);
  if (isIsolated(position)) {
    return ratio(Number(position.maintMargin), Number(position.isolatedWallet) + Number(position.unRealizedProfit));
  }
  const wallet = walletOf(position.marginAsset);
  const pool = positions.value?.filter((each) => each.marginAsset === position.marginAsset && !isIsolated(each)) ?? [];
  const maintenance = pool.reduce((sum, { maintMargin }) => sum + Number(maintMargin), 0);
  return ratio(maintenance, Number(wallet?.crossWalletBalance) + Number(wallet?.crossUnPnl));
}
