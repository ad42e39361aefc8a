import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, resolve } from "node:path";
import pLimit from "p-limit";
import { pagesIn, SYNTAXES } from "../check/pages.js";
import { judge } from "../check/verdict.js";
import { Exit, InputError } from "../exit.js";
import { count, indent, toJson } from "../format.js";
import { oneLine, print } from "../terminal.js";

interface CheckFlags {
  files?: string;
  timeout: number;
  jobs?: number;
  json?: boolean;
}

/** Each Python interpreter takes some hundreds of megabytes. */
const MOST_AT_ONCE = 4;
const WORDS = { ok: "ok     ", failed: "FAILED ", skipped: "skipped" };

export async function check(paths: string[], flags: CheckFlags): Promise<Exit> {
  const { findExamples } = await import("../check/index.js");
  const seen = new Set<string>();
  const found = paths.flatMap((path) =>
    [...pagesIn(path, seen)].flatMap(({ file, syntax, text }) => {
      const tree = statSync(path).isDirectory() ? path : dirname(path);
      const place = { file, tree, root: flags.files ?? tree, folder: flags.files ?? dirname(file) };
      const includeDirectories = [dirname(file), tree, dirname(resolve(tree)), "."];
      return findExamples(text, syntax, includeDirectories).map((example) => ({ example, place }));
    }),
  );
  if (found.length === 0)
    throw new InputError(
      `there is no marked block in ${paths.join(", ")}. Start a code block with "# dagling" or "// dagling", in a file that ends in ${Object.keys(SYNTAXES).join(", ")}`,
    );

  const limit = pLimit(flags.jobs ?? Math.min(availableParallelism(), MOST_AT_ONCE));
  const pending = found.map(({ example, place }) =>
    limit(async () => ({
      file: place.file,
      line: example.line,
      ...(await judge(example, place, flags.timeout)),
    })),
  );
  for (const next of flags.json ? [] : pending) {
    const { file, line, result, message } = await next;
    print([`${WORDS[result]} ${oneLine(file)}:${line}`, ...(message ? [indent(message)] : [])]);
  }
  const blocks = await Promise.all(pending);
  const [passed, failed, skipped] = Object.keys(WORDS).map(
    (wanted) => blocks.filter(({ result }) => result === wanted).length,
  );
  const tally = `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`;
  const ok = failed === 0 && passed > 0;
  print(flags.json ? toJson({ ok, blocks }) : `${count(blocks.length, "block")}: ${tally}`);
  return ok ? Exit.ok : Exit.failed;
}
