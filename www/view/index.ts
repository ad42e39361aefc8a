import { define } from "../ui/define.js";
import type { DaglingView, ViewAct, ViewChange } from "./types.js";
import { ViewElement } from "./view.js";

export type { DaglingView, ViewAct, ViewChange };

define("dagling-view", ViewElement);

declare global {
  interface HTMLElementTagNameMap {
    "dagling-view": DaglingView;
  }
  interface HTMLElementEventMap {
    "dagling-act": CustomEvent<ViewAct>;
    "dagling-change": CustomEvent<ViewChange>;
  }
}
