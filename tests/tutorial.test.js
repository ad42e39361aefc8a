// Follows docs/tutorial.md: saves its scripts, runs its commands, and finds each excerpt.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";
import { project } from "./support/cli.js";

const page = readFileSync(fromRoot("docs/tutorial.md"), "utf8");
const scripts = Object.fromEntries(
  Array.from(page.matchAll(/```python\n(# dagling: label=(\S+)\n.*?)```/gs), ([, code, name]) => [
    name,
    code,
  ]),
);

test("each command prints the lines that the tutorial shows", async () => {
  const { dagling } = project(scripts);
  const transcripts = [...page.matchAll(/```console\n\$ npx dagling ([^\n]+)\n(.*?)\n```/gs)];
  expect(transcripts).toHaveLength(4);
  for (const [, command, excerpt] of transcripts) {
    const { stdout, stderr } = await dagling(...command.split(" "));
    for (const line of excerpt.split("\n")) expect(stdout + stderr, command).toContain(line);
  }
});

test("the suggested fix passes the sweep", async () => {
  const fixedScript = scripts["mean.py"].replace(/reduce\(.*2\)/, "mean()");
  expect((await project({ "mean.py": fixedScript }).dagling("sweep", "mean.py")).code).toBe(0);
});
