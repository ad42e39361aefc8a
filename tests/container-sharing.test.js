import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";

test("sharing containers cuts launches at least 20-fold and shortens the run", () => {
  const printed = execFileSync(process.execPath, [fromRoot("examples/container_sharing.mjs")], {
    encoding: "utf8",
  });
  const [apart, shared] = Array.from(
    printed.matchAll(/^dagling \(modelled\).* (\d+) +(\d+)$/gm),
    ([, launches, seconds]) => ({ launches: Number(launches), seconds: Number(seconds) }),
  );
  expect(apart.launches).toBeGreaterThanOrEqual(20 * shared.launches);
  expect(shared.seconds).toBeLessThan(apart.seconds);
  expect(readFileSync(fromRoot("docs/operations.md"), "utf8")).toContain(printed);
});
