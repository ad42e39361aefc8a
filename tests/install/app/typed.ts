import { createSession, type DAGState } from "dagling";
import "dagling/embed";
import { parseLesson } from "dagling/lessons";
import { loadPython } from "dagling/python";
import { shuffleCount } from "dagling/testing";
import "dagling/view";

const session = await createSession({ containers: 2 });
const words = session.sparkContext.parallelize(["to be"]).flatMap((line) => line.split(" "));
export const counts: [string, number][] = await words
  .map((word): [string, number] => [word, 1])
  .reduceByKey((a, b) => a + b)
  .collect();
export const state: DAGState = session.listDAGs().dags[0].state;
export const shuffles: number = shuffleCount(session);
export const title: string = parseLesson({}).title;
export const printed: string = (await loadPython()).run(session, "print(1)").stdout;
document.createElement("dagling-view").session = session;
document.createElement("dagling-run").code = "print(1)";

// Each of these would compile if its types had decayed to `any`.
// @ts-expect-error
words.map((word) => word.toFixed());
// @ts-expect-error
await createSession({ continers: 2 });
// @ts-expect-error
export const misspelt: DAGState = "SUCEEDED";
// @ts-expect-error
(await loadPython()).run(session, 1);
// @ts-expect-error
document.createElement("dagling-view").speed = "fast";
