// A job as a JSON DAG, in which a source may be `{ "file": name }`, as for the command line.
import type { DAG, DAGClient, Session } from "dagling";
import { firstMistake } from "../../js/cli/json-mistake.js";
import { decodeInputText } from "../../js/input-text.js";
import { type Job, Mistake, RunFailure } from "./job.js";
import { type JobRequest, MAIN_INPUT } from "./protocol.js";

/** The comment by which Material for MkDocs attaches an annotation to a line. */
const ANNOTATION_COMMENT = /\/\/ *\(\d+\)!? *$/gm;

export async function loadJsonJob({
  code: source,
  file,
  inputs,
  mainInputName,
}: JobRequest): Promise<Job> {
  const code = source.replace(ANNOTATION_COMMENT, "");
  const mistake = firstMistake(code);
  if (mistake) throw new Mistake(`${file} is not JSON${mistake}`);
  const { $schema: _, ...dag } = Object(JSON.parse(code));
  for (const vertex of Array.isArray(dag.vertices) ? dag.vertices : []) {
    const path = vertex?.source?.file;
    if (path === undefined) continue;
    const name = path === MAIN_INPUT ? (mainInputName ?? path) : path;
    const input = inputs.get(name);
    if (!input)
      throw new Mistake(
        `vertex "${vertex.name}": there is no input named "${name}". The inputs are ${[...inputs.keys()].join(", ")}.`,
      );
    const { file: _, ...rest } = vertex.source;
    vertex.source = {
      ...rest,
      text: await decodeInputText(name, await input.arrayBuffer(), Mistake),
    };
  }
  return async (session) => {
    const client = submitDag(session, dag);
    const { state, diagnostics } = await client.waitForCompletion();
    if (state !== "SUCCEEDED") throw new RunFailure(diagnostics.join("\n"));
    return (dag as DAG).vertices.flatMap(({ name }) => client.getOutput(name).flat());
  };
}

/** Reports an invalid `dag` as one line for each problem, without a stack. */
function submitDag(session: Session, dag: DAG): DAGClient {
  try {
    return session.submitDAG(dag);
  } catch (cause) {
    const problems = session.validate(dag);
    throw problems.length > 0 ? new RunFailure(problems.join("\n"), { cause }) : cause;
  }
}
