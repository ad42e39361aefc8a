// Counts the words of a file, with Tez's progress lines and counters.
//   node examples/word-count.mjs FILE
import { readFileSync } from "node:fs";
import { createSession } from "dagling";

const [file] = process.argv.slice(2);
if (!file) {
  console.error("usage: node examples/word-count.mjs FILE");
  process.exit(2);
}

const session = await createSession({ containers: 4 });
const client = session.submitDAG({
  name: "wordcount",
  vertices: [
    {
      name: "Tokenizer",
      parallelism: 4,
      source: { text: readFileSync(file) },
      processor(ctx) {
        const out = ctx.output("Summation");
        for (const line of ctx.source) {
          for (const word of line.match(/\S+/g) ?? []) out.write(word, 1);
        }
      },
    },
    {
      name: "Summation",
      parallelism: 2,
      processor(ctx) {
        // The combiner has left at most one subtotal from each tokenizer task.
        for (const [word, subtotals] of ctx.input("Tokenizer")) {
          ctx.emit([word, subtotals.reduce((a, b) => a + b)]);
        }
      },
    },
  ],
  edges: [
    {
      from: "Tokenizer",
      to: "Summation",
      movement: "scatter-gather",
      ordered: true,
      combine: "sum",
    },
  ],
});

await client.waitForCompletionWithStatusUpdates(["GET_COUNTERS"], console.error);
const counts = client.getOutput("Summation").flat();
for (const [word, count] of counts.sort((a, b) => b[1] - a[1])) console.log(`${word}\t${count}`);
session.close();
