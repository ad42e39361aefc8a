const KINDS = {
  article: ["the", "a", "an"],
  conjunction: ["and", "but", "or", "so", "while", "until"],
  preposition: ["of", "to", "in", "with", "before", "after"],
};

/** @param {import("dagling").Session} session @param {string} text */
export default async (session, text) => {
  const client = session.submitDAG({
    name: "broadcast join",
    vertices: [
      { name: "Words", parallelism: 4, source: { text }, processor: { builtin: "tokenize" } },
      {
        name: "Dictionary",
        parallelism: 1,
        source: Object.entries(KINDS),
        processor(ctx) {
          for (const [kind, words] of ctx.source) {
            for (const word of words) ctx.output("Join").write(word, kind);
          }
        },
      },
      {
        name: "Join",
        processor(ctx) {
          // Every task gets the whole dictionary, but only its own share of the words.
          const kinds = new Map(ctx.input("Dictionary"));
          const misses = ctx.counter("Join", "NOT_IN_DICTIONARY");
          for (const [word] of ctx.input("Words")) {
            if (kinds.has(word)) ctx.output("Totals").write([word, kinds.get(word)], 1);
            else misses.increment();
          }
        },
      },
      { name: "Totals", parallelism: 2, processor: { builtin: "sum" } },
    ],
    edges: [
      { from: "Words", to: "Join", movement: "one-to-one" },
      { from: "Dictionary", to: "Join", movement: "broadcast" },
      { from: "Join", to: "Totals", movement: "scatter-gather", combine: "sum" },
    ],
  });
  await client.waitForCompletion();
  const totals = client.getOutput("Totals").flat();
  return totals.sort((a, b) => b[1] - a[1]).map((row) => row.flat());
};
