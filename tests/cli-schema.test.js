import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";
import { project } from "./support/cli.js";

const schema = createRequire(import.meta.url)("dagling/dag.schema.json");
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(schema);

/** It has every key that a file can have. */
const FULL = {
  $schema: "dag.schema.json",
  name: "full",
  containerGroup: "shared",
  sla: { shouldStartMs: 1, shouldEndMs: 2, maxDurationMs: 3 },
  vertices: [
    { name: "A", parallelism: 2, source: { file: "a.txt" }, processor: { builtin: "tokenize" } },
    { name: "B", parallelism: 2, source: { text: "b" }, processor: { builtin: "sleep", ms: 5 } },
    {
      name: "C",
      parallelism: 2,
      containerGroup: "own",
      maxFailedPercent: 10,
      autoParallelism: { desiredTaskInputBytes: 10, minTaskParallelism: 1 },
    },
  ],
  groups: [{ name: "AB", members: ["A", "B"] }],
  edges: [{ from: "AB", to: "C", movement: "scatter-gather", ordered: true, combine: "sum" }],
  breakpoints: ["C"],
};

const VALUES = [undefined, null, true, -2, -1, 0, 1.5, 3, 101, 2 ** 32, "", " ", [], {}];
const WORDS = ["custom", "broadcast", "max", "sleep", "swap"];

/** Copies of `value` in which one part is replaced, left out, or given an unknown key. */
function* mutants(value) {
  if (typeof value !== "object") return;
  if (!Array.isArray(value)) yield { ...value, unknown: 1 };
  for (const [key, part] of Object.entries(value)) {
    for (const other of [...VALUES, ...WORDS, ...mutants(part)])
      yield Object.assign(structuredClone(value), { [key]: other });
  }
}

/** The problems that lie between parts of a DAG, where a schema cannot see. */
const BEYOND_SHAPE =
  /unknown vertex|has no parallelism|needs a scatter-gather input|cannot read|no task would read/;

test("the schema and validate agree on every one-step change to a full DAG", async () => {
  const dags = [FULL, ...VALUES.slice(1), ...mutants(FULL)].map((dag) => JSON.stringify(dag));
  const files = Object.fromEntries(dags.map((dag, index) => [`${index}.json`, dag]));
  const { dagling } = project({ ...files, "a.txt": "a" });
  const reports = JSON.parse((await dagling("validate", "--json", ...Object.keys(files))).stdout);
  expect(reports).toHaveLength(dags.length);
  expect(reports[0].problems).toEqual([]);
  const disagreements = reports
    .map(({ file, problems }) => ({ dag: files[file], problems }))
    .filter(({ dag, problems }) =>
      fitsSchema(JSON.parse(dag))
        ? problems.some((problem) => !BEYOND_SHAPE.test(problem))
        : problems.length === 0,
    );
  expect(disagreements).toEqual([]);
});

test("the example DAGs fit the schema", () => {
  const names = readdirSync(fromRoot("examples")).filter((name) => name.endsWith(".json"));
  const read = (name) => JSON.parse(readFileSync(fromRoot("examples", name), "utf8"));
  expect(names.filter((name) => fitsSchema(read(name)))).toEqual(names);
  expect(names).toContain("wordcount.json");
});
