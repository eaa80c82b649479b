import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. Escape closes it, and the focus then goes back. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);

  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <button class="quiet close" aria-label="Close" onClick={onClose}>
        ✕
      </button>
    </dialog>
  );
}

interface OpenerProps {
  text: ComponentChildren;
  /** Of the dialog. */
  title: string;
  class?: string;
  children: (close: () => void) => ComponentChildren;
}

/** A button that opens a dialog. */
export function Opener({ text, title, class: look, children }: OpenerProps) {
  const isOpen = useSignal(false);
  const close = () => (isOpen.value = false);
  return (
    <>
      <button type="button" class={look} onClick={() => (isOpen.value = true)}>
        {text}
      </button>
      {isOpen.value && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}
