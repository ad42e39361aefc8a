// The longest word for each first letter: dagling run longest-words.mjs [TEXT_FILE]
import { readFileSync } from "node:fs";

// Ties go by the alphabet, so that the order in which words arrive makes no difference.
const longer = (a, b) => (a.length > b.length || (a.length === b.length && a < b) ? a : b);

export default async (session, [file = new URL("hamlet.txt", import.meta.url)] = []) => {
  const client = session.submitDAG({
    name: "longest-words",
    vertices: [
      {
        name: "Split",
        parallelism: 4,
        source: { text: readFileSync(file) },
        processor(ctx) {
          const out = ctx.output("Longest");
          for (const line of ctx.source) {
            for (const word of line.match(/\p{L}+/gu) ?? []) out.write([...word][0], word);
          }
        },
      },
      {
        name: "Longest",
        parallelism: 2,
        processor(ctx) {
          for (const [letter, words] of ctx.input("Split")) {
            ctx.emit([letter, words.reduce(longer)]);
          }
        },
      },
    ],
    edges: [
      { from: "Split", to: "Longest", movement: "scatter-gather", ordered: true, combine: longer },
    ],
  });
  await client.waitForCompletion();
  return Object.fromEntries(client.getOutput("Longest").flat().sort());
};
