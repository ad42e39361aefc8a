import { distinctKeys, randomPairs } from "../../harness/inputs.js";
import { KEYS, RECORDS, raceShuffle, tableOf } from "../../harness/shuffle.js";

export function workload() {
  const keys = distinctKeys(KEYS);
  const orders = randomPairs(RECORDS, keys);
  const customers = keys.map((key, i) => [key, `customer ${i}`]);
  return {
    work: "Join 1M pairs with 100k",
    rdd: (parallelize) => parallelize(orders).join(parallelize(customers)),
    // Its author knows that the customers' keys are unique, which a general join cannot assume.
    byHand() {
      const names = new Map(customers);
      const joined = [];
      for (const [key, amount] of orders) {
        const name = names.get(key);
        if (name !== undefined) joined.push([key, [amount, name]]);
      }
      return joined;
    },
    arquero() {
      const joined = tableOf(orders, "amount").join(tableOf(customers, "name"), "key");
      const [amounts, names] = [joined.array("amount"), joined.array("name")];
      return joined.array("key").map((key, row) => [key, [amounts[row], names[row]]]);
    },
  };
}

export default (options) => raceShuffle(workload(options));
