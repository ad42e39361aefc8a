// node peak-memory.js WORKLOAD CONTENDER: does a shuffle workload once, or groups a shape's records.
import { byHand, dags, rdds } from "./keyed-work.js";
import { recordsOf, SHAPES } from "./shapes.js";
import { collect, RECORDS } from "./shuffle.js";

const [name, contender] = process.argv.slice(2);

async function work() {
  const shape = SHAPES.find((each) => each.name === name);
  if (shape) return { byHand, dags, rdds }[contender].group(shape, recordsOf(shape, RECORDS));
  const workload = (await import(`../cases/${name}.js`)).workload({});
  return contender === "byHand" ? workload.byHand() : collect(workload.rdd);
}

const records = (await work()).length;
console.log(JSON.stringify({ records, mebibytes: process.resourceUsage().maxRSS / 1024 }));
