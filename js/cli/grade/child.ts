// The process that runs one submission on one set of inputs, and reports what the engine did.

import { readFileSync, writeSync } from "node:fs";
import { deserialize } from "node:v8";
import { createSession } from "dagling";
import { printable } from "../printable.js";
import { endingOf } from "../run/ending.js";
import { printResult } from "../run/result.js";
import { disarm, watchForChanges } from "./guards.js";
import { LANGUAGES } from "./languages.js";
import { REPORT_DESCRIPTOR, type Report, type Request } from "./protocol.js";

const MAX_RESULT_LENGTH = 2_000_000;

// Taken before the submission can replace them.
const [stringify, write, exit] = [JSON.stringify, writeSync, process.exit];

const { token, ...request }: Request = deserialize(readFileSync(0));
const session = await createSession({ ...request.options, files: request.files });
const feed = session.followHistory();
const job = await LANGUAGES[request.language](request);

disarm();
const hasChanged = watchForChanges(session);
write(REPORT_DESCRIPTOR, `${token}\n`);
const ending = await endingOf(async () => formatResult(await job.run(session)));

/** What `dagling run` prints for a job's `result`. */
function formatResult(result: unknown): string {
  let text = "";
  try {
    printResult(result, (lines) => {
      text += `${printable(lines)}\n`;
    });
  } catch {
    // Checks need no result, so one that cannot be printed is not a failure.
  }
  return text.length > MAX_RESULT_LENGTH ? "" : text;
}

function report(): Report {
  if (hasChanged()) return { how: "tampered" };
  if (ending.how === "threw") return { how: "threw", error: job.describe(ending.error) };
  if (ending.how !== "returned") return { how: "stalled" };
  session.close();
  // Closing calls the submission's listeners, so it has had another chance.
  if (hasChanged()) return { how: "tampered" };
  const jobs = session.getMetrics().dagsSubmitted;
  return { how: "returned", history: feed.next(), jobs, printedResult: ending.result };
}

write(REPORT_DESCRIPTOR, `${token}${stringify(report())}\n`);
exit(0);
