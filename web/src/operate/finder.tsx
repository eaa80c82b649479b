import type { Signal } from "@preact/signals";

export function Finder({ label, text }: { label: string; text: Signal<string> }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={({ currentTarget }) => (text.value = currentTarget.value)}
    />
  );
}

export function isFound(name: string, text: Signal<string>): boolean {
  return name.toLowerCase().includes(text.value.trim().toLowerCase());
}
