// Runs one example as the embed would, and says whether its reader would see what its author meant.

import { readFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { createSession, type History, loadHistory } from "dagling";
import { sampleText } from "../../../www/page/sample-text.js";
import { MAIN_INPUT, SAMPLE_RECORDS } from "../../../www/sandbox/protocol.js";
import { allDags, firstQuietFailure } from "../../dags.js";
import { MarkError, planJob, readSettings, readSource, type Settings } from "../../marks.js";
import { asInput, InputError } from "../exit.js";
import { faultText } from "../flags.js";
import { dagLabel } from "../format.js";
import { trying } from "../input.js";
import { explain } from "../run/display.js";
import type { Example } from "./index.js";
import { isSlip } from "./slips.js";
import { runInWorker } from "./worker.js";

export interface Verdict {
  result: "ok" | "failed" | "skipped";
  message?: string;
}

export interface Place {
  file: string;
  /** Where a relative path starts from, and where one with a leading slash does. */
  folder: string;
  root: string;
  /** The folder that is being checked. */
  tree: string;
}

const REMOTE = /^([a-z][\w+.-]*:|\/\/)/i;

const failed = (message: string): Verdict => ({ result: "failed", message });

export async function judge(example: Example, place: Place, seconds: number): Promise<Verdict> {
  const verdict = await checkExample(example, place, seconds);
  if (verdict.result !== "ok" || !("attributes" in example)) return verdict;
  // A browser resolves such a path from the origin, whatever the site's own path or `data-files`.
  const { src, history, picture, inputs } = readSettings(example.attributes);
  const rootPath = [src, history, picture, ...inputs].find((path) => /^\/(?!\/)/.test(path ?? ""));
  if (!rootPath) return verdict;
  const condition = `${rootPath} loads only if ${place.root} is served at the root of its origin`;
  return { ...verdict, message: [verdict.message, condition].filter(Boolean).join("\n") };
}

async function checkExample(example: Example, place: Place, seconds: number): Promise<Verdict> {
  if ("mistake" in example) return failed(example.mistake);
  if ("skipped" in example) return { result: "skipped", message: example.skipped };
  try {
    const onPage = readSettings(example.attributes);
    const { src } = onPage;
    const { code, settings } =
      src && !REMOTE.test(src)
        ? readSource(read(src, place), example.attributes)
        : { code: example.code, settings: onPage };
    const { history, picture, inputs } = settings;
    if (picture && !REMOTE.test(picture)) read(picture, place);
    const remote = [src, history, ...inputs].find((path) => path && REMOTE.test(path));
    if (remote) return { result: "skipped", message: `${remote} is not in the tree` };
    if (history) {
      (await asInput(history, () => loadHistory(read(history, place)))).close();
      return { result: "ok" };
    }
    if (src) return await run(code, settings, place, seconds);
    if (!code.trim()) return failed("it has no job: no code, no src and no history");
    const verdict = await run(code, settings, place, seconds);
    const toPage = (text: string): string =>
      text.replace(
        /\bjob\.(?:py|js|json)(:|", line )(\d+)/g,
        (_, between, line) => `${place.file}${between}${example.codeLine + Number(line) - 1}`,
      );
    return verdict.message ? { ...verdict, message: toPage(verdict.message) } : verdict;
  } catch (error) {
    if (error instanceof MarkError || error instanceof InputError) return failed(error.message);
    throw error;
  }
}

function read(url: string, { folder, root, tree }: Place): Buffer<ArrayBuffer> {
  const path = trying(`read ${url}`, () => decodeURIComponent(url.replace(/[?#].*/, "")));
  const file = join(path.startsWith("/") ? root : folder, path);
  if ([root, tree].every((top) => relative(top, file).split(sep)[0] === ".."))
    throw new InputError(
      `${url} is outside ${resolve(tree)}, which is taken for the site. If the site is larger, check all of it`,
    );
  return trying(`read ${file}`, () => readFileSync(file));
}

async function run(
  code: string,
  settings: Settings,
  place: Place,
  seconds: number,
): Promise<Verdict> {
  const { inputs: paths, options, ...plan } = planJob(code, settings);
  // Bad options are the page's mistake, and not the failure that `fails` expects.
  (await asInput("", () => createSession(options))).close();
  const inputs = new Map([...paths].map(([name, path]) => [name, new Blob([read(path, place)])]));
  if (inputs.size === 0) inputs.set(MAIN_INPUT, new Blob([sampleText()]));
  const ending = await runInWorker(
    { ...plan, code, inputs, options: { sampleRecords: SAMPLE_RECORDS, ...options }, reruns: [] },
    seconds,
  );
  if ("problem" in ending) return failed(ending.problem);

  const { error, errorType, missed = [], suspended } = ending.outcome;
  const { hasFailedDag, failure } = await inspect(ending.parts);
  const why = error ?? (suspended ? "a DAG was left suspended" : failure);
  if (why && !settings.fails) return failed(why);
  if (why && isSlip({ errorType, trace: why, hasFailedDag }))
    return failed(`it is meant to fail, but this looks like a mistake:\n${why}`);
  if (missed.length > 0) return failed(`a fault has no effect: ${missed.join("\n")}`);
  // A timed fault stays armed for later DAGs, so the engine never reports it as missed.
  const untriggered = options.faults?.find(
    ({ kind }, index) => kind !== "random" && ending.faultStates[index] === "waiting",
  );
  if (untriggered && !suspended)
    return failed(`a fault has no effect: ${faultText(untriggered)} was never triggered`);
  if (why) return { result: "ok", message: "it fails, as it is meant to" };
  return settings.fails
    ? failed("it is marked as one that fails, and it succeeded")
    : { result: "ok" };
}

/** As for `dagling run`, a DAG's failure counts unless an RDD action threw it to the job. */
async function inspect(parts: string[]): Promise<{ hasFailedDag: boolean; failure?: string }> {
  let history: History | undefined;
  for (const part of parts) {
    if (history) history.append(JSON.parse(part));
    else history = await loadHistory(part);
  }
  if (!history) return { hasFailedDag: false };
  try {
    const session = history.at();
    const hasFailedDag = allDags(session).some(({ state }) => state === "FAILED");
    const client = firstQuietFailure(session);
    if (!client) return { hasFailedDag };
    const status = client.getDAGStatus();
    const lines = [`${dagLabel(status)} ended ${status.state}`, ...explain(client, status)];
    return { hasFailedDag, failure: lines.join("\n") };
  } finally {
    history.close();
  }
}
