import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, InputHTMLAttributes, SelectHTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Notice, notify } from "../state/notice";
import { type ActionOptions, useAction } from "./action";
import { multiplesAround, parseAmount } from "./amounts";
import { fixed, words } from "./format";

/** A form's fields by name, trimmed, without the empty ones. Amounts are in the venue's notation. */
export type Values = Partial<Record<string, string>>;

/** Throws what to change, with the focus on the field. */
function readAmount(input: HTMLInputElement): string {
  function refuse(cause: string): never {
    input.focus();
    throw new Error(`${input.getAttribute("aria-label") ?? ""} ${cause}.`);
  }
  const amount = parseAmount(input.value) ?? refuse("must be a number, such as 1500 or 1.5");
  const { sign, step } = input.dataset;
  if (sign === "positive" && Number(amount) <= 0) refuse("must be above zero");
  const near = step && Number(amount) > 0 ? multiplesAround(amount, step) : [];
  if (step && near.length > 0) refuse(`must be a multiple of ${fixed(step)}, such as ${near.join(" or ")}`);
  return amount;
}

function valuesOf(form: HTMLFormElement): Values {
  const fields = form.querySelectorAll<HTMLInputElement>(".field [name]");
  const filled = [...fields].filter(({ value }) => value.trim());
  return Object.fromEntries(
    filled.map((each) => [each.name, each.dataset.sign ? readAmount(each) : each.value.trim()]),
  );
}

interface FormProps extends ActionOptions {
  label: string;
  class?: string;
  /** May resolve to words for its success. */
  submit: (values: Values) => Promise<unknown>;
  children: ComponentChildren;
}

/** It has one button that submits, so Enter does what that says. */
export function Form({ label, class: look, submit, children, ...options }: FormProps) {
  const output = useRef<HTMLOutputElement>(null);
  const outcome = useSignal<Notice | null>(null);
  // The form may have been closed while it waited.
  const { busy, run } = useAction((news) => (output.current ? (outcome.value = news) : notify(news)), options);
  useLayoutEffect(() => {
    if (outcome.value) output.current?.scrollIntoView({ block: "nearest" });
  }, [outcome.value]);

  return (
    <form
      class={look}
      aria-label={label}
      aria-busy={busy.value}
      autocomplete="off"
      onSubmit={(event) => {
        event.preventDefault();
        outcome.value = null;
        void run(() => submit(valuesOf(event.currentTarget)));
      }}
    >
      {children}
      <output ref={output} class={outcome.value?.tone}>
        {outcome.value?.text}
      </output>
    </form>
  );
}

/** A dialog's `submit`: success closes it, and is told in the page's notice. */
export function closing(close: () => void, submit: (values: Values) => Promise<unknown>) {
  return async (values: Values) => {
    const outcome = await submit(values);
    if (typeof outcome === "string") notify({ text: outcome, tone: "good" });
    close();
  };
}

/** For a field whose text the page also sets. */
export function bound(text: Signal<string>) {
  return { value: text, onInput: (event: Event) => (text.value = (event.target as HTMLInputElement).value) };
}

type FieldProps = InputHTMLAttributes & { label: string; unit?: string };

export function Field({ label, unit, ...input }: FieldProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input aria-label={label} spellcheck={false} maxLength={128} {...input} />
      {unit && <span class="unit">{unit}</span>}
    </label>
  );
}

type AmountProps = FieldProps & {
  /** What it must be a multiple of. */
  step?: string;
  sign?: "positive" | "any";
};

export function Amount({ step, sign = "positive", ...field }: AmountProps) {
  // A phone's decimal keypad has no minus.
  return <Field inputMode={sign === "any" ? "text" : "decimal"} data-sign={sign} data-step={step} {...field} />;
}

type SelectProps = SelectHTMLAttributes & {
  label: string;
  options: readonly string[];
  textOf?: (option: string) => string;
};

export function Select({ label, options, textOf = words, ...select }: SelectProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <select aria-label={label} {...select}>
        {options.map((option) => (
          <option key={option} value={option}>
            {textOf(option)}
          </option>
        ))}
      </select>
    </label>
  );
}
