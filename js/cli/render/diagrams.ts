// A DAG's graph as text for another program to lay out. Names go only in labels, never in ids.

import { figureOf } from "../../../www/view/graph/figure.js";
import { outlineOf } from "../../../www/view/graph/outline.js";
import { lookOf, operatorRows, stateWord } from "../../../www/view/graph/vertex-box.js";
import { readMoment, type Vertex } from "../../../www/view/moment.js";
import { nameOf } from "./sheet.js";
import { type Look, SIGNATURE, type Subject } from "./subject.js";
import { count, labelLines } from "./words.js";

interface Node {
  id: string;
  label: string[];
  isSkipped: boolean;
}

interface Diagram {
  name: string;
  /** A group with a label is one round of a loop. */
  groups: Array<{ label: string | undefined; nodes: Node[] }>;
  arrows: Array<{ from: string; to: string; label: string[]; isWide: boolean }>;
}

function diagramOf({ history, ms, dagId }: Subject, { unfold }: Look): Diagram {
  const moment = readMoment(history, ms, dagId);
  const outline = outlineOf(moment, !unfold);
  const { boxes, lines } = figureOf(moment, outline, outline);
  const groups: Diagram["groups"] = [];
  for (const [slot, { vertex, round }] of boxes.entries()) {
    if (slot === 0 || outline.slots[slot].fold !== outline.slots[slot - 1].fold)
      groups.push({ label: round && `round ${round.at + 1} of ${round.rounds}`, nodes: [] });
    groups
      .at(-1)
      ?.nodes.push({ id: `v${slot}`, label: labelOf(vertex), isSkipped: vertex.stage.skipped });
  }
  const arrows = lines.map((line) => ({
    from: `v${line.from}`,
    to: `v${line.to}`,
    label: labelLines(line),
    isWide: line.edge.wide,
  }));
  return { name: moment.status.name, groups, arrows };
}

function labelOf(vertex: Vertex): string[] {
  const state = lookOf(vertex);
  const tasks = count(vertex.taskStates.length, "task");
  return [
    vertex.name,
    ...operatorRows(vertex.stage.operators ?? []).map(({ text, cached }) =>
      cached ? `${text}, cached` : text,
    ),
    state === "SUCCEEDED" ? tasks : `${tasks}, ${stateWord(state)}`,
  ];
}

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** Graphviz reads backslash escapes and HTML's entities in a label. */
function dotLabel(lines: string[]): string {
  const escaped = lines.map((line) =>
    nameOf(line).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;"),
  );
  return `"${escaped.join("\\n")}"`;
}

export function dot(subject: Subject, look: Look): string {
  const { name, groups, arrows } = diagramOf(subject, look);
  const node = ({ id, label, isSkipped }: Node): string =>
    `${id} [label=${dotLabel(label)}${isSkipped ? ', style="rounded,dashed"' : ""}]`;
  const statements = [
    `graph [rankdir=${look.down ? "TB" : "LR"}, label=${dotLabel([name])}, labelloc=t, fontname=Helvetica]`,
    "node [shape=box, style=rounded, fontname=Helvetica, fontsize=12]",
    "edge [fontname=Helvetica, fontsize=10]",
    ...groups.flatMap(({ label, nodes }, index) =>
      label
        ? [
            `subgraph cluster_${index} {`,
            ...indent([`graph [label=${dotLabel([label])}, style=dashed]`, ...nodes.map(node)]),
            "}",
          ]
        : nodes.map(node),
    ),
    ...arrows.map(
      ({ from, to, label, isWide }) =>
        `${from} -> ${to} [label=${dotLabel(label)}${isWide ? ", penwidth=3" : ""}]`,
    ),
  ];
  return [`// ${SIGNATURE}`, "digraph {", ...indent(statements), "}"].join("\n");
}

/**
 * Mermaid reads Markdown, HTML, icons, formulas and directives even between quotes, so all but
 * words is written as a character code. It also takes "direction TB" for a statement anywhere.
 */
const MERMAID_SYNTAX =
  /(?!(?<=\w)[-_](?=[a-zA-Z\d]))[^\p{L}\p{N}\p{M} ,()]|(?<=direction|^) |(?<=^\d+)\)/gu;

function mermaidLabel(lines: string[]): string {
  const escaped = lines.map((line) =>
    nameOf(line).replace(MERMAID_SYNTAX, (char) => `#${char.codePointAt(0)};`),
  );
  return `"${escaped.join("<br>")}"`;
}

export function mermaid(subject: Subject, look: Look): string {
  const { groups, arrows } = diagramOf(subject, look);
  const node = ({ id, label }: Node): string => `${id}(${mermaidLabel(label)})`;
  const skipped = groups.flatMap(({ nodes }) => nodes.filter(({ isSkipped }) => isSkipped));
  const statements = [
    ...groups.flatMap(({ label, nodes }, index) =>
      label
        ? [`subgraph loop${index} [${mermaidLabel([label])}]`, ...indent(nodes.map(node)), "end"]
        : nodes.map(node),
    ),
    ...arrows.map(
      ({ from, to, label, isWide }) =>
        `${from} ${isWide ? "==>" : "-->"}|${mermaidLabel(label)}| ${to}`,
    ),
    ...skipped.map(({ id }) => `style ${id} stroke-dasharray: 4 4`),
  ];
  return [`%% ${SIGNATURE}`, `flowchart ${look.down ? "TB" : "LR"}`, ...indent(statements)].join(
    "\n",
  );
}
