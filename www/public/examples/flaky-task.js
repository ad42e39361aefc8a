/** @param {import("dagling").Session} session @param {string} text */
export default async (session, text) => {
  const client = session.submitDAG({
    name: "flaky wordcount",
    vertices: [
      {
        name: "Tokenizer",
        parallelism: 6,
        source: { text },
        processor(ctx) {
          ctx.log(`Reading ${ctx.source.length} lines`);
          for (const line of ctx.source) {
            for (const word of line.match(/\S+/g) ?? []) ctx.output("Summation").write(word, 1);
          }
          // What a failed attempt wrote is thrown away, so nothing is counted twice.
          if (ctx.taskIndex === 2 && ctx.attempt < 2) {
            throw new Error(`flaky disk: the write failed on attempt ${ctx.attempt}`);
          }
        },
      },
      { name: "Summation", parallelism: 3, processor: { builtin: "sum" } },
    ],
    edges: [{ from: "Tokenizer", to: "Summation", movement: "scatter-gather" }],
  });
  await client.waitForCompletion();
  const counts = client.getOutput("Summation").flat();
  return counts.sort((a, b) => b[1] - a[1]);
};
