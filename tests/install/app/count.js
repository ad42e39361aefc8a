import { createSession } from "dagling";

export const session = await createSession();
export const counts = await session.sparkContext
  .parallelize(["to be or", "not to be"], 2)
  .flatMap((line) => line.split(" "))
  .map((word) => [word, 1])
  .reduceByKey((a, b) => a + b)
  .sortByKey()
  .collect();
