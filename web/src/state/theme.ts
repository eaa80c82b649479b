import { computed, effect, signal } from "@preact/signals";

const systemIsLight = matchMedia("(prefers-color-scheme: light)");
const system = signal(systemIsLight.matches ? "light" : "dark");
const chosen = signal(localStorage.getItem("theme"));

/** The system's, until one is chosen. */
export const theme = computed(() => chosen.value ?? system.value);

export function toggleTheme(): void {
  chosen.value = theme.value === "dark" ? "light" : "dark";
  localStorage.setItem("theme", chosen.value);
}

systemIsLight.addEventListener("change", ({ matches }) => (system.value = matches ? "light" : "dark"));
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
