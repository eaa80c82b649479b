import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { MarginSettings } from "../../api/futures";
import { askSigned } from "../../api/requests";
import { changing, isHedged, marginSettings } from "../../state/futures-account";
import type { Market } from "../../state/markets";
import { Opener } from "../../ui/dialog";
import { Amount, closing, Form, Select, type Values } from "../../ui/form";

const modes: Partial<Record<string, string>> = { CROSSED: "Cross", ISOLATED: "Isolated" };
const positionModes: Partial<Record<string, string>> = { false: "One-way", true: "Hedge" };

export function textOfSettings({ marginType, leverage }: MarginSettings): string {
  return `${modes[marginType] ?? marginType} ${leverage}×`;
}

/** Each setting is a request of its own, so one that is refused leaves those before it changed. */
async function save(now: MarginSettings, { marginType, leverage, dualSidePosition }: Values): Promise<void> {
  const { symbol } = now;
  if (Number(leverage) !== now.leverage) await askSigned("POST /fapi/v1/leverage", { symbol, leverage });
  if (marginType !== now.marginType) await askSigned("POST /fapi/v1/marginType", { symbol, marginType });
  if (dualSidePosition !== String(isHedged.value))
    await askSigned("POST /fapi/v1/positionSide/dual", { dualSidePosition });
}

function SettingsForm({ market, now, close }: { market: Market; now: MarginSettings; close: () => void }) {
  const greatest = useSignal<number | undefined>(undefined);
  useEffect(() => {
    askSigned("GET /fapi/v1/leverageBracket", { symbol: market.apiSymbol }).then(
      (answer) => (greatest.value = [answer].flat()[0]?.brackets[0]?.initialLeverage),
      () => undefined, // only the hint lacks it
    );
  }, []);
  const presentFirst = (present: string, all: object) => [...new Set([present, ...Object.keys(all)])];
  const opened = useSignal({ ...now, hedged: String(isHedged.value) }).value;
  return (
    <Form label="Margin" class="stack" market={market} submit={closing(close, (values) => changing(save(now, values)))}>
      <Amount label="Leverage" name="leverage" unit="×" step="1" defaultValue={String(opened.leverage)} required />
      <p class="hint">{`From 1 to ${greatest.value ?? "the market’s greatest"}. A higher one allows a smaller position.`}</p>
      <Select
        label="Margin mode"
        name="marginType"
        options={presentFirst(opened.marginType, modes)}
        textOf={(mode) => modes[mode] ?? mode}
      />
      <p class="hint">Cross positions share the whole wallet. An isolated one can lose only its own margin.</p>
      <Select
        label="Position mode"
        name="dualSidePosition"
        options={presentFirst(opened.hedged, positionModes)}
        textOf={(mode) => positionModes[mode] ?? mode}
      />
      <p class="hint">For all markets. In hedge mode a buy opens a long, or if reduce-only closes a short.</p>
      <button class="primary">Save</button>
    </Form>
  );
}

export function MarginButton({ market }: { market: Market }) {
  const now = marginSettings.value.get(market.symbol);
  if (!now) return null;
  return (
    <Opener
      class="margin"
      text={textOfSettings(now) + (isHedged.value ? ", hedge" : "")}
      title={`Margin in ${market.symbol}`}
    >
      {(close) => <SettingsForm market={market} now={now} close={close} />}
    </Opener>
  );
}
