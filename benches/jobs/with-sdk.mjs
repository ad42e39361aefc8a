// What the command does, as a user of the SDK would write it: node with-sdk.mjs COMMAND FILE ARGS...
import { readFileSync, writeFileSync } from "node:fs";
import { createSession, loadHistory } from "dagling";

const [command, file, ...args] = process.argv.slice(2);

if (command === "run") {
  const session = await createSession();
  console.log(await (await import(file)).default(session, args));
  if (args[1]) writeFileSync(args[1], JSON.stringify(session.exportHistory()));
} else if (command === "info") {
  const end = (await loadHistory(readFileSync(file))).at();
  const { counters } = end.getDAGClient(end.listDAGs().dags[0].id).getDAGStatus(["GET_COUNTERS"]);
  console.log(`TASKS=${counters.Bench.TASKS}`);
} else {
  const [{ sweep }, { default: job }] = await Promise.all([
    import("dagling/testing"),
    import(file),
  ]);
  console.log((await sweep((session) => job(session, args))).message);
}
