import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { againstFastest, race } from "../harness/race.js";

const PROGRAM = join(import.meta.dirname, "../harness/first-result.js");

export default async function startUp() {
  const node = (...args) => execFileSync(process.execPath, args, { encoding: "utf8" });
  const contenders = { "empty Node process": () => node("-e", ""), dagling: () => node(PROGRAM) };
  const times = await race(contenders, {
    rounds: 31,
    check: (output, name) =>
      assert.equal(output, name === "dagling" ? "be,2 not,1 or,1 to,2\n" : ""),
  });
  const { ratio: speedUp, ...figures } = againstFastest(times);
  return {
    work: "A process that prints a small word count, from start to exit",
    ...figures,
    ratio: 1 / speedUp,
    target: { atMost: 2 },
  };
}
