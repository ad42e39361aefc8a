import { op, table } from "arquero";
import { loadText } from "../../harness/inputs.js";
import { pairsOf, RECORDS, raceShuffle } from "../../harness/shuffle.js";

export function workload({ textFile }) {
  const { text, label } = loadText(textFile, RECORDS);
  const lines = text.split("\n").filter((line) => line !== "");
  return {
    work: `Count ${label} with JS functions`,
    rdd: (parallelize) =>
      parallelize(lines)
        .flatMap((line) => line.split(" "))
        .map((word) => [word, 1])
        .reduceByKey((a, b) => a + b),
    byHand() {
      const counts = new Map();
      for (const line of lines) {
        for (const word of line.split(" ")) counts.set(word, (counts.get(word) ?? 0) + 1);
      }
      return [...counts];
    },
    arquero: () =>
      pairsOf(
        table({ line: lines })
          .unroll({ key: (row) => op.split(row.line, " ") }, { drop: "line" })
          .groupby("key")
          .count({ as: "value" }),
      ),
  };
}

export default (options) => raceShuffle(workload(options));
