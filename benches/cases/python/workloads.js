// The exercises of Spark courses, each as a whole command.
import { distinctKeys, loadText, randomPairs, seededIntegers } from "../../harness/inputs.js";
import { asLines, joinInputs, raceScript } from "../../harness/python.js";
import { SIZES } from "../../harness/shapes.js";
import { formatCount } from "../../harness/table.js";

function accessLog(lines) {
  const below = seededIntegers(5);
  const entry = () => {
    const host = `client-${below(1 + lines / 100)}.example`;
    const when = `${10 + below(20)}/Aug/1995:${10 + below(14)}:${10 + below(50)}:00 -0400`;
    const status = [200, 200, 200, 200, 200, 200, 304, 304, 404, 500][below(10)];
    return `${host} - - [${when}] "GET /page/${below(5000)}.html HTTP/1.0" ${status} ${below(50_000)}\n`;
  };
  return [Array.from({ length: lines }, entry).join("")];
}

function links(edges) {
  const ends = randomPairs(2 * edges, distinctKeys(edges / 10)).map(([page]) => page);
  return [asLines(Array.from({ length: edges }, (_, index) => [ends[index], ends[edges + index]]))];
}

const words = (count) => [loadText(undefined, count).text];

const WORKLOADS = [
  ["word_count.py", "A word count of N words", words],
  ["log_analysis.py", "Four questions about N lines of a log", accessLog],
  ["pagerank.py", "Ten rounds of PageRank over N edges", links],
  ["pmi.py", "PMI of N words", words],
  ["join.py", "A join of N records with a tenth as many", joinInputs],
  ["join_by_hand.py", "That join by hand, of N records", joinInputs],
  ["skew.py", "A salted join of N records, half with one key", (size) => joinInputs(size, 0.5)],
];

export default async function workloads({ textFile }) {
  const rows = [];
  for (const [script, work, inputs] of WORKLOADS) {
    for (const size of SIZES)
      rows.push(await raceScript(work.replace("N", formatCount(size)), script, inputs(size)));
  }
  if (textFile) {
    const { text, label } = loadText(textFile);
    rows.push(await raceScript(`A word count of ${label}`, "word_count.py", [text]));
  }
  return rows;
}
