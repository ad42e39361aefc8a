// The whole program that the start-up benchmark times.
import { createSession } from "dagling";

const session = await createSession();
const client = session.submitDAG({
  name: "wordcount",
  vertices: [
    {
      name: "Tokenizer",
      parallelism: 2,
      source: ["to be or", "not to be"],
      processor(ctx) {
        const out = ctx.output("Summation");
        for (const line of ctx.source) for (const word of line.split(" ")) out.write(word, 1);
      },
    },
    {
      name: "Summation",
      parallelism: 2,
      processor(ctx) {
        for (const [word, ones] of ctx.input("Tokenizer")) ctx.emit([word, ones.length]);
      },
    },
  ],
  edges: [{ from: "Tokenizer", to: "Summation", movement: "scatter-gather", ordered: true }],
});
await client.waitForCompletion();
console.log(client.getOutput("Summation").flat().sort().join(" "));
