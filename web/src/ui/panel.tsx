import type { ComponentChildren } from "preact";

interface PanelProps {
  title: string;
  /** Its place in the view's grid. */
  area: string;
  /** Stands beside the title. */
  tools?: ComponentChildren;
  /** Stands in place of the title. */
  header?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, area, tools, header, children }: PanelProps) {
  return (
    <section class={`panel ${area}`} aria-label={title}>
      <header>
        {header ?? <h2>{title}</h2>}
        {tools}
      </header>
      {children}
    </section>
  );
}
