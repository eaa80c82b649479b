import type { ComponentChildren } from "preact";
import { Opener } from "./dialog";
import { closing, Form, type Values } from "./form";

interface ConfirmedProps {
  /** Of the button that asks. */
  text: string;
  title: string;
  /** Of the button that confirms. */
  verb: string;
  act: (values: Values) => Promise<unknown>;
  /** What it will do. */
  children: ComponentChildren;
}

/** A button for what cannot be undone. It asks first, with the focus on the way back. */
export function Confirmed({ text, title, verb, act, children }: ConfirmedProps) {
  return (
    <Opener text={text} title={title}>
      {(close) => (
        <Form label={verb} class="stack" submit={closing(close, act)}>
          {children}
          <button type="button" autofocus onClick={close}>
            Go back
          </button>
          <button class="send sell">{verb}</button>
        </Form>
      )}
    </Opener>
  );
}
