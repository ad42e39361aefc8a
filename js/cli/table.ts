import stringWidth from "fast-string-width";
import { oneLine } from "./terminal.js";

type Cell = string | number;

/** Indented columns, with numbers to the right. No rows give no lines. */
export function table(head: string[], rows: Cell[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [head, ...rows].map((row) => row.map((cell) => oneLine(String(cell))));
  const widths = head.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, stringWidth(line[column] ?? "")), 0),
  );
  const pad = (cell: string, column: number): string => {
    const gap = " ".repeat((widths[column] ?? 0) - stringWidth(cell));
    return typeof rows[0]?.[column] === "number" ? gap + cell : cell + gap;
  };
  return lines.map((line) => `  ${line.map(pad).join("  ")}`.trimEnd());
}
