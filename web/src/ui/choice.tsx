import type { Signal } from "@preact/signals";
import { useId } from "preact/hooks";

interface ChoiceProps<Value extends string> {
  label: string;
  class: string;
  options: readonly Value[];
  chosen: Signal<Value>;
  textOf?: (option: Value) => string;
}

/** One of a few, in a row. They are radio buttons, so the arrow keys move among them. */
export function Choice<Value extends string>({ label, class: look, options, chosen, textOf }: ChoiceProps<Value>) {
  const name = useId();
  return (
    <div class={`choice ${look}`} role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option}>
          <input
            type="radio"
            name={name}
            value={option}
            checked={chosen.value === option}
            onChange={() => (chosen.value = option)}
          />
          {textOf?.(option) ?? option}
        </label>
      ))}
    </div>
  );
}
