import type { TaskStatus } from "dagling";
import { html, nothing } from "lit";
import { duration } from "../../ui/format.js";
import { actButton, type Breaker } from "../breaker.js";
import { dagNumber } from "../ids.js";
import type { Moment, Vertex } from "../moment.js";
import { type Part, section } from "./sections.js";

/** What can be done to a task from this moment on. */
export function taskActs(
  { status, edges }: Moment,
  { name, taskStates }: Vertex,
  { index, state, attempts }: TaskStatus,
  breaker: Breaker,
): Part {
  if (status.isCompleted)
    return section(
      "Break it",
      html`<p class="muted">The DAG has ended. Go back in time to break it.</p>`,
    );
  const task = { dag: dagNumber(status.id), vertex: name, task: index };
  const live = attempts.findIndex(({ endMs }) => endMs === null);
  const target = { ...task, attempts: [live < 0 ? attempts.length : live] };
  const container = (attempts[live] ?? attempts.find((each) => each.state === "SUCCEEDED"))
    ?.container;
  const unfinished = /[nqr]/i.test(taskStates[index]);
  const ms = breaker.delayMs;
  const buttons = [
    unfinished &&
      actButton("Fail this task", () => breaker.arm({ kind: "fail-attempt", ...target })),
    unfinished &&
      actButton(`Slow it by ${duration(ms)}`, () =>
        breaker.arm({ kind: "slow-attempt", ...target, ms }),
      ),
    state === "SUCCEEDED" &&
      edges.some(({ from }) => from === name) &&
      actButton("Lose its output", () => breaker.strike({ kind: "lose-output", ...task })),
    typeof container === "number" &&
      actButton("Kill its container", () => breaker.strike({ kind: "kill-container", container })),
  ].filter(Boolean);
  return buttons.length > 0
    ? section("Break it", html`<div class="acts">${buttons}</div>`)
    : nothing;
}
