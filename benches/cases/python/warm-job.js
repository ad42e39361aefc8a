import assert from "node:assert/strict";
import { commands, withInputs } from "../../harness/python.js";
import { againstFastest } from "../../harness/race.js";

export default async function pythonSmallJob() {
  const contenders = await commands(withInputs("small_job.py", []));
  const times = Object.entries(contenders).map(([name, run]) => {
    const [answer, ms] = run().split("\n");
    assert.equal(answer, "[(0, 950), (1, 970), (2, 990), (3, 1010), (4, 1030)]");
    return [name, Number(ms)];
  });
  return {
    work: "A warm PySpark reduceByKey of 100 records",
    ...againstFastest(Object.fromEntries(times)),
    target: { atLeast: 20 },
  };
}
