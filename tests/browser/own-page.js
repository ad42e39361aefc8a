import { createSession, loadHistory } from "../../dist/browser.js";
import "../../dist/view.js";
import { record, show } from "./view-jobs.js";

/** A DAG of two vertices. `second` adds to the consumer. */
function pair(name, second = {}) {
  return {
    name,
    vertices: [
      { name: "A", parallelism: 2, source: ["x y", "y z"], processor: { builtin: "tokenize" } },
      { name: "B", parallelism: 2, processor: { builtin: "sum" }, ...second },
    ],
    edges: [{ from: "A", to: "B", movement: "scatter-gather" }],
  };
}

const view = document.querySelector("dagling-view");
view.speed = 4;
Object.assign(globalThis, { createSession, loadHistory, pair, record, show, view });
