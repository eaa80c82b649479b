// An operator's command is a dialog that asks for a reason, which goes into the audit trail.
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Opener } from "../ui/dialog";
import { closing, Field, Form, Select, type Values } from "../ui/form";
import { sentence } from "../ui/format";
import { change } from "./polled";

export interface Command {
  /** Of the button that gives it, and its entry in a menu. */
  verb: string;
  /** What it will do. */
  hint: string;
  fields?: ComponentChildren;
  /** It cannot be undone. */
  isFinal?: boolean;
  /** The venue records none for it. */
  hasNoReason?: boolean;
  /** The values hold the reason as `why`. */
  give: (values: Values) => Promise<unknown>;
}

/** Resolves to the venue's words for what it did. */
export async function tell(op: string, fields: object): Promise<string> {
  return sentence(((await change(op, fields)) as { message: string }).message);
}

export function Reason({ required = false }) {
  return (
    <Field label="Reason" name="why" maxLength={160} required={required} placeholder={required ? "" : "optional"} />
  );
}

function CommandForm({ commands, close }: { commands: Command[]; close: () => void }) {
  const chosen = useSignal(commands[0]?.verb);
  // The chosen one may have ceased to apply. No other takes its place under the operator's hand.
  const command = commands.find(({ verb }) => verb === chosen.value);
  return (
    <div class="stack">
      {(commands.length > 1 || !command) && (
        <Select
          label="Command"
          options={commands.map(({ verb }) => verb)}
          textOf={String}
          value={chosen.value}
          onChange={({ currentTarget }) => (chosen.value = currentTarget.value)}
        />
      )}
      {command && (
        <Form label={command.verb} key={command.verb} class="stack" submit={closing(close, command.give)}>
          <p class="hint">{command.hint}</p>
          {command.fields}
          {!command.hasNoReason && <Reason required />}
          <button class={command.isFinal ? "send sell" : "primary"}>{command.verb}</button>
        </Form>
      )}
    </div>
  );
}

/** A button for one command, or for a menu of several. */
export function Commands({ text, title, commands }: { text: string; title: string; commands: Command[] }) {
  return (
    <Opener text={text} title={title}>
      {(close) => <CommandForm commands={commands} close={close} />}
    </Opener>
  );
}
