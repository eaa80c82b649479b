import { useSignal } from "@preact/signals";
import type { ComponentChildren, InputHTMLAttributes, SelectHTMLAttributes } from "preact";
import { type Notice, reasonOf } from "../state/notice";
import { words } from "./format";

/** A form's fields by name, trimmed, without the empty ones. */
export type Values = Partial<Record<string, string>>;

interface FormProps {
  label: string;
  class?: string;
  /** May resolve to words for its success. A failure is shown in the venue's own. */
  submit: (values: Values) => Promise<unknown>;
  children: ComponentChildren;
}

export function Form({ label, class: look, submit, children }: FormProps) {
  const busy = useSignal(false);
  const outcome = useSignal<Notice | null>(null);

  async function send(form: HTMLFormElement, submitter: HTMLElement | null) {
    const fields = Array.from(new FormData(form, submitter), ([name, value]) => [name, (value as string).trim()]);
    busy.value = true;
    outcome.value = null;
    try {
      const text = await submit(Object.fromEntries(fields.filter(([, value]) => value)) as Values);
      if (typeof text === "string") outcome.value = { text, tone: "good" };
    } catch (error) {
      outcome.value = { text: reasonOf(error), tone: "bad" };
    } finally {
      busy.value = false;
    }
  }

  return (
    <form
      class={look}
      aria-label={label}
      aria-busy={busy.value}
      autocomplete="off"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy.value) void send(event.currentTarget, event.submitter);
      }}
    >
      {children}
      <output class={outcome.value?.tone}>{outcome.value?.text}</output>
    </form>
  );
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

export function Amount(props: FieldProps) {
  return <Field inputMode="decimal" {...props} />;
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
