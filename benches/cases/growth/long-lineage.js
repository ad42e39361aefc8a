import { raceRddGrowth } from "../../harness/growth.js";
import { PARALLELISM } from "../../harness/session.js";

const RECORDS = 100;

export default function longLineage() {
  return raceRddGrowth("A lineage of 10,000 maps", 10_000, async (sparkContext, steps) => {
    let rdd = sparkContext.parallelize(new Array(RECORDS).fill(0), PARALLELISM);
    for (let step = 0; step < steps; step++) rdd = rdd.map((n) => n + 1);
    return (await rdd.reduce((a, b) => a + b)) / RECORDS;
  });
}
