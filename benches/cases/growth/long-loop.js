import { iterate, raceRddGrowth } from "../../harness/growth.js";

export default function longLoop() {
  // Few records, so that their cost does not hide what grows with the lineage.
  return raceRddGrowth("1,000 rounds of shuffle, cache and action", 1000, (sparkContext, rounds) =>
    iterate(sparkContext, { rounds, records: 100 }),
  );
}
