import { useSignal } from "@preact/signals";
import { Amount, Field, type Values } from "../ui/form";
import { type Command, Commands, tell } from "./commands";
import { newReference } from "./funds";

const mostParts = 16;

function Parts() {
  const count = useSignal(2);
  const reference = useSignal(newReference());
  return (
    <>
      {Array.from({ length: count.value }, (_, part) => (
        <fieldset class="part" aria-label={`Part ${part + 1}`}>
          <Field label="Account" name={`account-${part}`} required />
          <Amount label="Amount" name={`amount-${part}`} sign="any" placeholder={part === 0 ? "-10" : "10"} required />
          <Field label="Asset" name={`asset-${part}`} required />
        </fieldset>
      ))}
      <span class="tools">
        <button type="button" disabled={count.value === mostParts} onClick={() => count.value++}>
          Add a part
        </button>
        <button type="button" disabled={count.value === 2} onClick={() => count.value--}>
          Drop the last
        </button>
      </span>
      <Field label="Reference" name="reference" defaultValue={reference.value} required />
    </>
  );
}

function partsOf(values: Values) {
  return Array.from({ length: mostParts }, (_, part) => ({
    account: values[`account-${part}`],
    asset: values[`asset-${part}`],
    amount: values[`amount-${part}`],
  })).filter(({ amount }) => amount !== undefined);
}

const adjust: Command = {
  verb: "Adjust the balances",
  hint: "Each asset’s amounts must add up to zero. All of them move or none, and only once for a reference.",
  fields: <Parts />,
  isFinal: true,
  give: (values) => tell("adjust", { parts: partsOf(values), reference: values.reference, why: values.why }),
};

export function Adjustment() {
  return <Commands text="Adjust" title="Adjustment between accounts" commands={[adjust]} />;
}
