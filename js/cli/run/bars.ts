// A bar for each vertex, redrawn in place at the foot of a terminal.

import { styleText } from "node:util";
import type { DAGClient, DAGStatus, GraphVertex } from "dagling";
import stringWidth from "fast-string-width";
import { progressText, summary } from "../format.js";
import { oneLine, tell } from "../terminal.js";
import type { Epilogue } from "./display.js";
import type { Display } from "./watcher.js";

const FRAME_MS = 80;
const BAR_WIDTH = 20;
const WIDEST_NAME = 28;
/** A line that wrapped would throw out the count of those to erase. */
const [NO_WRAP, WRAP] = ["\x1b[?7l", "\x1b[?7h"];

const { stdout, stderr } = process;

export class Bars implements Display {
  readonly #epilogue: Epilogue;
  readonly #live = new Set<DAGClient>();
  readonly #write = stderr.write.bind(stderr);
  #height = 0;
  #shown = "";
  #drawnAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  /** Whether the job has left the cursor within a line of its own. */
  #midLine = false;

  constructor(epilogue: Epilogue) {
    this.#epilogue = epilogue;
    // Whatever else is written goes above the bars.
    for (const stream of [stdout, stderr].filter(({ isTTY }) => isTTY)) {
      const write = stream.write;
      stream.write = (...args: [string | Uint8Array, ...unknown[]]) => {
        const last = args[0].at(-1);
        if (last !== undefined) this.#midLine = last !== "\n" && last !== 0x0a;
        this.#replace([]);
        this.#drawSoon();
        return Reflect.apply(write, stream, args);
      };
    }
  }

  changed(client: DAGClient): void {
    this.#live.add(client);
    // A job that keeps the thread to itself gives timers no turn.
    if (performance.now() - this.#drawnAt >= FRAME_MS) this.#draw();
    else this.#drawSoon();
  }

  ended(client: DAGClient, status: DAGStatus): void {
    this.#live.delete(client);
    const [headline = "", ...details] = this.#epilogue(client, status);
    if (this.#midLine) tell("");
    tell(headline);
    // After a trap, the engine can no longer be asked.
    if (status.state !== "ERROR") stderr.write(`${barLines(client).join("\n")}\n`);
    tell(details);
  }

  close(): void {
    this.#live.clear();
    this.#draw();
  }

  #drawSoon(): void {
    if (this.#live.size > 0) this.#timer ??= setTimeout(() => this.#draw(), FRAME_MS).unref();
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#midLine) return;
    // Lines that have scrolled off the top cannot be erased.
    const room = Math.max((stderr.rows || 24) - 2, 1);
    let lines: string[] = [];
    for (const client of this.#live) {
      if (lines.length > room) break;
      const status = client.getDAGStatus();
      if (status.state === "ERROR") continue;
      lines = lines.concat(summary(status), barLines(client, room - 1));
    }
    this.#replace(lines.length > room ? [...lines.slice(0, room - 1), "  …"] : lines);
    this.#drawnAt = performance.now();
    this.#drawSoon();
  }

  #replace(lines: string[]): void {
    if (lines.join("\n") === this.#shown) return;
    this.#shown = lines.join("\n");
    // The carriage return is for the ^C that a terminal echoes.
    const erase = this.#height > 0 ? `\r\x1b[${this.#height}A\x1b[J` : "";
    const frame = lines.length > 0 ? `${NO_WRAP}${lines.join("\n")}\n${WRAP}` : "";
    if (erase || frame) this.#write(erase + frame);
    this.#height = lines.length;
  }
}

/** If there are more than `most` vertices, those around the first that has work left. */
function barLines(client: DAGClient, most = Number.POSITIVE_INFINITY): string[] {
  const all = client.getGraph().vertices;
  const front = all.findIndex(({ state }) => state !== "SUCCEEDED");
  const first = Math.max(Math.min(front - 1, all.length - most), 0);
  const vertices = all.slice(first, first + most);
  const names = vertices.map(({ name }) => oneLine(name));
  const widest = names.reduce((width, name) => Math.max(width, stringWidth(name)), 0);
  return vertices.map((vertex, index) => {
    const name = names[index] as string;
    const gap = " ".repeat(Math.max(Math.min(widest, WIDEST_NAME) - stringWidth(name), 0));
    const text = /^-+$/.test(vertex.taskStates)
      ? "SKIPPED"
      : `${vertex.state.padEnd(9)} ${progressText(vertex.progress)}`;
    return `  ${name}${gap} ${bar(vertex)} ${text}`;
  });
}

type Colour = "green" | "red" | "yellow" | "cyan" | "gray";

const paint = (colour: Colour, text: string): string =>
  text && stderr.hasColors() ? styleText(colour, text, { validateStream: false }) : text;

function bar({ state, progress }: GraphVertex): string {
  const { totalTaskCount, succeededTaskCount, runningTaskCount } = progress;
  const cells = (tasks: number): number => (BAR_WIDTH * tasks) / Math.max(totalTaskCount, 1);
  const done = Math.floor(cells(succeededTaskCount));
  const running =
    runningTaskCount && Math.ceil(cells(succeededTaskCount + runningTaskCount)) - done;
  const rest = state === "FAILED" ? "red" : state === "KILLED" ? "yellow" : "gray";
  return (
    paint("green", "█".repeat(done)) +
    paint("cyan", "▒".repeat(running)) +
    paint(rest, "·".repeat(BAR_WIDTH - done - running))
  );
}
