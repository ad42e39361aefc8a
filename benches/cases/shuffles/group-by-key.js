import { op } from "arquero";
import { distinctKeys, randomPairs } from "../../harness/inputs.js";
import { sameRecords } from "../../harness/race.js";
import { KEYS, pairsOf, RECORDS, raceShuffle, tableOf } from "../../harness/shuffle.js";

export function workload() {
  const pairs = randomPairs(RECORDS, distinctKeys(KEYS));
  return {
    work: "Group 1M pairs by 100k keys",
    rdd: (parallelize) => parallelize(pairs).groupByKey(),
    byHand() {
      const groups = new Map();
      for (const [key, value] of pairs) {
        const group = groups.get(key);
        if (group) group.push(value);
        else groups.set(key, [value]);
      }
      return [...groups];
    },
    arquero: () =>
      pairsOf(
        tableOf(pairs)
          .groupby("key")
          .rollup({ value: op.array_agg("value") }),
      ),
    check: sameRecords(([key, values]) => [key, values.toSorted((a, b) => a - b)]),
  };
}

export default (options) => raceShuffle(workload(options));
