// Draws a run without a browser. What to draw, and where, is the view's decision: see www/view.

import { dot, mermaid } from "./diagrams.js";
import { graphSvg } from "./graph.js";
import { report } from "./report.js";
import type { Format, Look, Subject } from "./subject.js";
import { timelineSvg } from "./timeline.js";

export async function draw(format: Format, subject: Subject, look: Look): Promise<string> {
  const svg = look.timeline ? timelineSvg : graphSvg;
  return { svg, mermaid, dot, html: report }[format](subject, look);
}
