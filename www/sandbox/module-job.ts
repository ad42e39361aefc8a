// A job as a JavaScript module, whose default export is `async (session, text) => result`.
import { type Program, parse } from "acorn";
import * as sdk from "dagling";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { assertNotRdd } from "../../js/job-result.js";
import { nextTask } from "../../js/platform/next-task.js";
import { type Job, Mistake, moduleUrl } from "./job.js";
import { printingMethods, runMain } from "./module-world.js";
import { type JobRequest, MAIN_INPUT, NEEDS_BLOB } from "./protocol.js";

export function loadModuleJob(request: JobRequest): Job {
  const { code, url, file, inputs, mainInputName: inputName = MAIN_INPUT, randomSeed } = request;
  if (url && parseModule(code, file).body.some(({ type }) => type === "ImportDeclaration"))
    throw new Mistake(`${file} has an import, for which ${NEEDS_BLOB}.`);
  const linked = url ? "" : `${linkImports(code, file)}\n//# sourceURL=${file}`;
  return async (session, print) => {
    Object.assign(console, printingMethods(print));
    if (randomSeed !== undefined) seedMathRandom(randomSeed);
    // A new URL each time, so that no run of a sweep sees another's variables.
    const { default: main } = await import(/* @vite-ignore */ url ?? moduleUrl(linked));
    const readInput = async () => inputs.get(inputName)?.arrayBuffer();
    return resolveResult(await runMain(main, file, session, { inputName, readInput, nextTask }));
  };
}

/** As under `dagling run`, a `DAGClient` stands for the records that its DAG emitted. */
function resolveResult(result: unknown): unknown {
  assertNotRdd(result);
  if (typeof Object(result).waitForCompletion !== "function") return result;
  const client = result as sdk.DAGClient;
  if (client.getDAGStatus().state !== "SUCCEEDED") return undefined;
  return client.getGraph().vertices.flatMap(({ name }) => client.getOutput(name).flat());
}

function seedMathRandom(seed: number): void {
  const generator = xoroshiro128plus(seed);
  // The first outputs are correlated with the seed.
  generator.jump();
  Math.random = () => uniformFloat64(generator);
}

/** A Worker has no import maps, so "dagling" is swapped for a module that hands out this SDK. */
function linkImports(code: string, file: string): string {
  Object.assign(globalThis, { dagling: sdk });
  const sdkUrl = moduleUrl(`export const { ${Object.keys(sdk)} } = globalThis.dagling;`);
  return parseModule(code, file).body.reduceRight((text, statement) => {
    if (statement.type !== "ImportDeclaration") return text;
    const { value, start, end, loc } = statement.source;
    if (value !== "dagling")
      throw new Mistake(
        `A job can import only "dagling", not "${value}"\n    at ${file}:${loc?.start.line}`,
      );
    return `${text.slice(0, start)}"${sdkUrl}"${text.slice(end)}`;
  }, code);
}

/** A failed `import()` does not say where the mistake is, and the parser does. */
function parseModule(code: string, file: string): Program {
  try {
    return parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true });
  } catch (error) {
    throw new Mistake(String(error).replace(/ \((\d+):\d+\)$/, `\n    at ${file}:$1`));
  }
}
