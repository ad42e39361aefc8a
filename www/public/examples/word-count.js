/** @param {import("dagling").Session} session @param {string} text */
export default async (session, text) => {
  const client = session.submitDAG({
    name: "wordcount",
    vertices: [
      {
        name: "Tokenizer",
        parallelism: 6,
        source: { text },
        processor(ctx) {
          const out = ctx.output("Summation");
          for (const line of ctx.source) {
            for (const word of line.match(/\S+/g) ?? []) out.write(word, 1);
          }
        },
      },
      {
        name: "Summation",
        parallelism: 3,
        processor(ctx) {
          // An ordered edge gives each key once, with all of its values.
          for (const [word, ones] of ctx.input("Tokenizer")) {
            ctx.emit([word, ones.length]);
          }
        },
      },
    ],
    edges: [{ from: "Tokenizer", to: "Summation", movement: "scatter-gather", ordered: true }],
  });
  await client.waitForCompletion();
  const counts = client.getOutput("Summation").flat();
  return counts.sort((a, b) => b[1] - a[1]);
};
