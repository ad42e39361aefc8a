// Runs in index.html: records a run for its view to show.
import { createSession, loadHistory } from "../../dist/browser.js";
import "../../dist/view.js";
import shuffles from "./shuffles.js";

async function keep(job, options) {
  const session = await createSession(options);
  await job(session);
  globalThis.run = await loadHistory(session.exportHistory());
  session.close();
}

globalThis.record = (size, options) => keep((session) => shuffles(session, size), options);
globalThis.recordDAG = (dag) => keep((session) => session.submitDAG(dag).waitForCompletion());
