// From UTF-8 bytes to a JS array of [word, count].
import { fileURLToPath } from "node:url";
import duckdb from "@duckdb/duckdb-wasm/blocking";
import { loadText } from "../harness/inputs.js";
import { againstFastest, race, sameRecords } from "../harness/race.js";
import { inSession, PARALLELISM, runDag } from "../harness/session.js";

export default async function builtinWordCount({ textFile }) {
  const { text, label } = loadText(textFile, 2_000_000);
  const bytes = new TextEncoder().encode(text);
  const db = await openDuckDb();
  const connection = db.connect();

  // The fastest form tried: read_text, and splitting at a pattern, take at least twice as long.
  const spaced = /[\t\f]/.test(text) ? "replace(replace(line, chr(9), ' '), chr(12), ' ')" : "line";
  const query = `
    SELECT word, count(*)::INTEGER AS n
    FROM (
      SELECT unnest(string_split(${spaced}, ' ')) AS word
      FROM read_csv('input.txt', columns = {line: 'VARCHAR'}, auto_detect = false,
        header = false, delim = chr(1), quote = '', escape = '')
    )
    WHERE word <> '' GROUP BY word`;

  const contenders = {
    "DuckDB-wasm"() {
      db.registerFileBuffer("input.txt", bytes);
      const result = connection.query(query);
      db.dropFile("input.txt");
      const [words, counts] = ["word", "n"].map((column) => result.getChild(column).toArray());
      return words.map((word, row) => [word, counts[row]]);
    },
    dagling: () => inSession((session) => countInDagling(session, bytes)),
  };
  const times = await race(contenders, { check: sameRecords() });
  return {
    work: `Count ${label} with built-ins`,
    ...againstFastest(times),
    target: { atLeast: 2 },
  };
}

async function countInDagling(session, text) {
  const parallelism = PARALLELISM;
  const client = await runDag(session, {
    name: "wordcount",
    vertices: [
      { name: "Tokenizer", parallelism, source: { text }, processor: { builtin: "tokenize" } },
      { name: "Summation", parallelism, processor: { builtin: "sum" } },
    ],
    edges: [{ from: "Tokenizer", to: "Summation", movement: "scatter-gather", combine: "sum" }],
  });
  return [].concat(...client.getOutput("Summation"));
}

/** The blocking build, which spares DuckDB the messages to a worker. */
async function openDuckDb() {
  const bundle = (name) => ({
    mainModule: fileURLToPath(import.meta.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`)),
  });
  const bundles = { mvp: bundle("mvp"), eh: bundle("eh") };
  const db = await duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
  await db.instantiate();
  return db;
}
