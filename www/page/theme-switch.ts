import { recall, remember } from "./saved-work.js";

const { style } = document.documentElement;

export function restoreTheme(): void {
  style.colorScheme = recall("theme") ?? "";
}

export function switchTheme(): void {
  const systemDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const dark = style.colorScheme ? style.colorScheme === "dark" : systemDark;
  style.colorScheme = dark ? "light" : "dark";
  remember("theme", style.colorScheme);
}
