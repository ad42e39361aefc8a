import { op } from "arquero";
import { distinctKeys, randomPairs } from "../../harness/inputs.js";
import { KEYS, pairsOf, RECORDS, raceShuffle, tableOf } from "../../harness/shuffle.js";

export function workload() {
  const pairs = randomPairs(RECORDS, distinctKeys(KEYS));
  return {
    work: "Sum 1M pairs by 100k keys",
    rdd: (parallelize) => parallelize(pairs).reduceByKey((a, b) => a + b),
    byHand() {
      const sums = new Map();
      for (const [key, value] of pairs) sums.set(key, (sums.get(key) ?? 0) + value);
      return [...sums];
    },
    arquero: () =>
      pairsOf(
        tableOf(pairs)
          .groupby("key")
          .rollup({ value: op.sum("value") }),
      ),
  };
}

export default (options) => raceShuffle(workload(options));
