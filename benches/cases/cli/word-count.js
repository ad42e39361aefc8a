// `dagling run` from a text file to lines on stdout. Python scripts have a group of their own.
import { readFileSync } from "node:fs";
import { fromRoot } from "../../../scripts/lib/run.js";
import { CLI, node, scratchFile } from "../../harness/commands.js";
import { loadText } from "../../harness/inputs.js";
import { costAgainst, race, sameRecords } from "../../harness/race.js";
import { SIZES } from "../../harness/shapes.js";
import { formatCount } from "../../harness/table.js";

export default async function wordCount() {
  const dag = JSON.parse(readFileSync(fromRoot("examples/wordcount.json"), "utf8"));
  dag.vertices[0].source.file = "words.txt";
  const dagFile = scratchFile("word-count.json", JSON.stringify(dag));
  const rows = { ".json": [], ".mjs": [] };
  for (const words of SIZES) {
    const text = scratchFile("words.txt", loadText(undefined, words).text);
    const contenders = {
      ".json": () => node(CLI, "run", dagFile),
      ".mjs": () => node(CLI, "run", fromRoot("benches/jobs/word-count.mjs"), text),
      byHand: () => node(fromRoot("benches/jobs/word-count-by-hand.mjs"), text),
    };
    const same = sameRecords();
    const check = (output, name) => same(output.split("\n"), name);
    const times = await race(contenders, { check, warmUps: 1, rounds: 5 });
    for (const [ending, ofEnding] of Object.entries(rows)) {
      ofEnding.push({
        work: `\`run\` of a ${ending} word count of ${formatCount(words)} words`,
        ...costAgainst(times[ending], "a hand-written script", times.byHand),
      });
    }
  }
  return Object.values(rows).flat();
}
