/** @param {import("dagling").Session} session @param {string} text */
export default async (session, text) => {
  const client = session.submitDAG({
    name: "ordered wordcount",
    vertices: [
      { name: "Tokenizer", parallelism: 6, source: { text }, processor: { builtin: "tokenize" } },
      {
        name: "Summation",
        parallelism: 3,
        processor(ctx) {
          for (const [word, counts] of ctx.input("Tokenizer")) {
            let total = 0;
            for (const count of counts) total += count;
            // Keys are sorted upwards, so the commonest word gets the lowest.
            ctx.output("Sorter").write(-total, word);
          }
        },
      },
      {
        name: "Sorter",
        parallelism: 1,
        processor(ctx) {
          for (const [key, words] of ctx.input("Summation")) {
            for (const word of words) ctx.emit([word, -key]);
          }
        },
      },
    ],
    edges: [
      { from: "Tokenizer", to: "Summation", movement: "scatter-gather", ordered: true },
      { from: "Summation", to: "Sorter", movement: "scatter-gather", ordered: true },
    ],
  });
  await client.waitForCompletion();
  return client.getOutput("Sorter").flat();
};
