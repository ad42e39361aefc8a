import { asEdited, EXTENSIONS } from "../../js/marks.js";
import { fetchOk } from "../sandbox/downloads.js";
import { LANGUAGES } from "../sandbox/protocol.js";
import type { Work } from "./work.js";

/** A job in public/examples. */
export interface Example {
  readonly file: string;
  readonly title: string;
  readonly group: "DAGs" | "RDDs" | "Python" | "JSON";
  /** What to watch for. */
  readonly about: string;
  readonly columns?: readonly string[];
  readonly ignoresText?: boolean;
}

export const EXAMPLES: readonly Example[] = [
  {
    file: "word-count.js",
    title: "Word count",
    group: "DAGs",
    about:
      "Six tasks split lines into words. A shuffle brings each word to one of three tasks, which add it up.",
    columns: ["Word", "Count"],
  },
  {
    file: "ordered-word-count.js",
    title: "Ordered word count",
    group: "DAGs",
    about: "A second shuffle, keyed by count, sorts the words on their way to a single task.",
    columns: ["Word", "Count"],
  },
  {
    file: "broadcast-join.js",
    title: "Broadcast join",
    group: "DAGs",
    about:
      "A small table is copied to every task, so the large side stays where it is, on a narrow edge.",
    columns: ["Word", "Kind", "Count"],
  },
  {
    file: "flaky-task.js",
    title: "A flaky task",
    group: "DAGs",
    about:
      "One task throws twice before it succeeds. Select it to see each attempt. The counts still come out right.",
    columns: ["Word", "Count"],
  },
  {
    file: "reduce-and-group.js",
    title: "reduceByKey beside groupByKey",
    group: "RDDs",
    about:
      "Two ways to the same counts. Compare the records on the two shuffles: only reduceByKey combines before it sends.",
    columns: ["Word", "reduceByKey", "groupByKey"],
  },
  {
    file: "page-rank.js",
    title: "PageRank",
    group: "RDDs",
    about:
      "Each round is a stage. The links are cached and stay where they are, so only the ranks are shuffled.",
    columns: ["Page", "Rank"],
    ignoresText: true,
  },
  {
    file: "skipped-stage.js",
    title: "A skipped stage",
    group: "RDDs",
    about:
      "Two actions make two jobs. The second reuses the shuffle that the first wrote, and skips that stage.",
    columns: ["Word length", "% of words"],
  },
  {
    file: "word-count.py",
    title: "Top words, in PySpark",
    group: "Python",
    about: "A PySpark script as a cluster would take it. Python is a download of about 8 MB, once.",
  },
  {
    file: "dag.json",
    title: "A DAG as plain data",
    group: "JSON",
    about: "Built-in processors need no code. This is the format that dagling run reads.",
  },
];

export async function loadExample(file: string): Promise<Work> {
  const example = EXAMPLES.find((example) => example.file === file);
  const language = LANGUAGES.find((language) => file.endsWith(`.${EXTENSIONS[language]}`));
  if (!example || !language) throw new Error(`there is no example named ${file}`);
  const code = await (await fetchOk(`examples/${file}`)).text();
  return {
    ...example,
    id: `example:${file}`,
    language,
    starter: { code: asEdited(code), settings: {} },
  };
}
