// Jobs for the tests of `dagling render`.

/** Each is syntax to SVG, HTML, Graphviz or Mermaid. */
export const HOSTILE_NAMES = [
  `"a" 'b' [c] {d}`,
  "</script><!--",
  "<img src=x onerror=x()>",
  "]]> &amp; #35; &",
  "%%{init: {}}%% |",
  "a\\n\\N\\",
  "`**b**` _i_ $$x$$",
  "direction TB",
  "1. end --> x",
  "fa:fa-car www.a.b",
  "naïve 日本語 🙂",
  "ﬂ°°60¶ß",
  "two\nlines\t\r",
  "\0\u001b[1m\u202e",
];

/** How they are shown: with their control characters spelled out. */
export const SHOWN_NAMES = [
  ...HOSTILE_NAMES.slice(0, -2),
  "two\\nlines\\t\\u000d",
  "\\u0000\\u001b[1m\\u202e",
];

/** Two rows of seven, so that nothing is folded. */
export const hostileDag = {
  name: HOSTILE_NAMES[1],
  vertices: HOSTILE_NAMES.map((name) => ({ name, parallelism: 1 })),
  edges: HOSTILE_NAMES.slice(7).map((to, index) => {
    return { from: HOSTILE_NAMES[index], to, movement: index % 2 ? "broadcast" : "one-to-one" };
  }),
};

/** Two DAGs. The second skips the first one's shuffle, and then has six rounds of a loop. */
export const LOOP_JOB = `export default async ({ sparkContext }) => {
  let pairs = sparkContext.parallelize([1, 2, 3, 4, 5, 6], 3).map((n) => [n % 3, n]);
  pairs = pairs.reduceByKey((a, b) => a + b).cache();
  console.log("keys: %d", await pairs.count());
  for (let round = 0; round < 6; round++)
    pairs = pairs.map(([key, n]) => [(key + 1) % 3, n]).reduceByKey((a, b) => a + b);
  return (await pairs.values().collect()).sort();
};`;
