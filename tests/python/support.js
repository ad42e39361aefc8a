import { readdirSync, readFileSync } from "node:fs";
import { createSession } from "dagling";
import { loadPython } from "dagling/python";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

/** Scripts, with the files that they read and what real PySpark 4.3.0 printed. */
export const RECORDINGS = [
  ...JSON.parse(read("../recordings/pyspark.json")),
  ...readdirSync(new URL("scripts", import.meta.url))
    .filter((name) => name.endsWith(".py"))
    .map((name) => ({
      name: name.slice(0, -3),
      script: read(`scripts/${name}`),
      files: {},
      stdout: read(`scripts/${name.slice(0, -3)}.out`),
    })),
];

export const recording = (wanted) => RECORDINGS.find(({ name }) => name === wanted);

/** A script whose first two lines make `sc`. */
export const withContext = (body) =>
  `from pyspark import SparkContext\nsc = SparkContext()\n${body.replace(/^\n/, "")}\n`;

let loading;
let folders = 0;

/** Runs a script in a new folder of an interpreter that the test file shares. */
export async function runScript(script, { files = {}, options, ...runOptions } = {}) {
  loading ??= loadPython();
  const python = await loading;
  const folder = `/home/pyodide/${++folders}`;
  python.files.createDirectory(folder);
  python.pyodide.FS.chdir(folder);
  for (const [path, contents] of Object.entries(files)) python.files.write(path, contents);
  const session = await createSession(options);
  const result = python.run(session, script, runOptions);
  const jobs = session
    .listDAGs({ len: 1000 })
    .dags.toReversed()
    .map(({ id }) => session.getDAGClient(id));
  const history = session.exportHistory();
  const { storedBytes } = session.getMetrics();
  const faults = session.getFaults();
  session.close();
  return { ...result, jobs, history, faults, storedBytes, files: python.files };
}
