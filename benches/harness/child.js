// Runs one benchmark, and sends its rows to scripts/bench.js. Started by hand, as under a profiler,
// it prints them: node --expose-gc benches/harness/child.js NAME
import { formatTable } from "./table.js";

const [name, textFile] = process.argv.slice(2);
const { default: measure } = await import(`../cases/${name}.js`);
const rows = [await measure({ textFile })].flat().map((row) => ({ name, ...row }));
if (process.send) process.send(rows, () => process.exit());
else process.stdout.write(`${formatTable(rows)}\n`, () => process.exit());
