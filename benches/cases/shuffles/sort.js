import assert from "node:assert/strict";
import { distinctKeys, randomPairs } from "../../harness/inputs.js";
import { sameRecords } from "../../harness/race.js";
import { pairsOf, RECORDS, raceShuffle, tableOf } from "../../harness/shuffle.js";

export function workload() {
  const pairs = randomPairs(RECORDS, distinctKeys(RECORDS));
  const checkRecords = sameRecords();
  return {
    work: "Sort 1M pairs by key",
    rdd: (parallelize) => parallelize(pairs).sortByKey(),
    byHand: () => pairs.toSorted((a, b) => a[0] - b[0]),
    arquero: () => pairsOf(tableOf(pairs).orderby("key")),
    check(sorted, name) {
      checkRecords(sorted, name);
      const isInOrder = sorted.every(([key], i) => i === 0 || sorted[i - 1][0] <= key);
      assert(isInOrder, `${name} gave keys out of order`);
    },
  };
}

export default (options) => raceShuffle(workload(options));
