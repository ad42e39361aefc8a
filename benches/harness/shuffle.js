// What the five shuffle workloads share: each goes from JS arrays to a JS array of pairs.
import { table } from "arquero";
import { againstFastest, race, sameRecords } from "./race.js";
import { inSession, PARALLELISM } from "./session.js";

export const RECORDS = 1_000_000;
export const KEYS = 100_000;

/**
 * @param {object} workload
 * @param {(parallelize: (records: unknown[]) => any) => any} workload.rdd gives the RDD to collect
 */
export async function raceShuffle({ work, rdd, byHand, arquero, check = sameRecords() }) {
  const dagling = () => collect(rdd);
  const times = await race({ "hand-written JS": byHand, Arquero: arquero, dagling }, { check });
  return { work, ...againstFastest(times), target: { atLeast: 1 } };
}

export const collect = (rdd) =>
  inSession(({ sparkContext }) =>
    rdd((records) => sparkContext.parallelize(records, PARALLELISM)).collect(),
  );

/** An Arquero table of pairs, with the columns `key` and `valueColumn`. */
export function tableOf(pairs, valueColumn = "value") {
  return table({ key: pairs.map((pair) => pair[0]), [valueColumn]: pairs.map((pair) => pair[1]) });
}

/** The columns `key` and `value` of an Arquero table, as pairs. */
export function pairsOf(result) {
  const values = result.array("value");
  return result.array("key").map((key, row) => [key, values[row]]);
}
