import { Observable } from "./observable.js";

const KEY = "stargrid.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (system.matches ? "dark" : "light");

export const theme = new Observable("light");

function apply(): void {
  const chosen = localStorage.getItem(KEY) ?? systemTheme();
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}
system.addEventListener("change", apply);
apply();

/** Going back to the system's theme follows the system again. */
export function switchTheme(): void {
  const next = theme.value === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  apply();
}

/** A colour of styles/theme.css, for a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
