import { html, nothing } from "lit";
import { count, shorten } from "../../ui/format.js";
import { gist } from "../../ui/message.js";
import type { Moment, Vertex } from "../moment.js";
import { select } from "../tasks.js";
import { firstOf, type Part, section } from "./sections.js";

const MOST_TROUBLES = 5;

/** A DAG that succeeds on a retry has no diagnostics of its own, so this leads to the task's. */
export function troubles({ client }: Moment, vertices: readonly Vertex[]): Part {
  const tasks = vertices.flatMap(({ name, taskStates }) =>
    Array.from(taskStates.matchAll(/[a-zF]/g), ({ index }) => ({ vertex: name, task: index })),
  );
  if (tasks.length === 0) return nothing;
  return section(
    "Failed or repeated tasks",
    firstOf(tasks, MOST_TROUBLES, ({ vertex, task }) => {
      const { attempts } = client.getTask(vertex, task);
      const why =
        attempts.flatMap((attempt) => attempt.diagnostics)[0] ?? attempts.at(-1)?.reason?.text;
      return html`
        <div class="card">
          <div class="row">
            <button class="link clip" @click=${(event: Event) => select(event, { vertex, task })}>Task ${task} of ${shorten(vertex)}</button>
            <span class="muted aside">${count(attempts.length, "attempt")}</span>
          </div>
          <p class="mono">${shorten(gist(why))}</p>
        </div>`;
    }),
  );
}
