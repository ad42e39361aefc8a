// Jobs for the view's tests. It runs in the page, and a job is shown with `show(name, options)`.
import { createSession, loadHistory } from "../../dist/browser.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const sleep = (ms) => ({ builtin: "sleep", ms });

const JOBS = {
  async pageRank({ sparkContext }) {
    const edges = range(60).map((n) => [`p${n % 20}`, `p${(n * n) % 20}`]);
    const links = sparkContext.parallelize(edges, 4).groupByKey().cache();
    let ranks = links.mapValues(() => 1);
    for (const _ of range(10)) {
      const shares = links
        .join(ranks)
        .flatMap(([, [to, rank]]) => to.map((page) => [page, rank / to.length]));
      ranks = shares.reduceByKey((a, b) => a + b).mapValues((sum) => 0.15 + 0.85 * sum);
    }
    await ranks.collect();
  },

  /** Key 0 has 700 of the 1,000 records. The second job skips the first stage. */
  async skew({ sparkContext }) {
    const pairs = sparkContext
      .parallelize(range(1000), 5)
      .map((n) => [n % 10 < 7 ? 0 : (n % 10) - 6, `row ${n}`]);
    const sizes = pairs.groupByKey(4).mapValues((rows) => rows.length);
    await sizes.collect();
    await sizes.count();
  },

  /** Two DAGs at once, of which the first misses its deadline. */
  async concurrent(session) {
    const dag = (name, tasks, shouldEndMs) => ({
      name,
      sla: { shouldEndMs },
      vertices: [
        { name: "extract", parallelism: tasks, processor: sleep(400) },
        { name: "load", parallelism: 2, processor: sleep(300) },
      ],
      edges: [{ from: "extract", to: "load", movement: "scatter-gather" }],
    });
    const clients = [dag("nightly", 6, 1000), dag("hourly", 3, 60_000)].map((each) =>
      session.submitDAG(each),
    );
    await Promise.all(clients.map((client) => client.waitForCompletion()));
  },
};

export async function record(job, options = {}) {
  const session = await createSession({ sampleRecords: 5, ...options });
  await (JOBS[job] ?? job)(session);
  const history = await loadHistory(session.exportHistory());
  session.close();
  return history;
}

/** Shows a job's end, and answers the break buttons as a host would. */
export async function show(job, options = {}) {
  const view = document.querySelector("dagling-view");
  const faults = [...(options.faults ?? [])];
  globalThis.acts = [];
  view.interactive = true;
  view.addEventListener("dagling-act", async ({ detail }) => {
    if (detail.fault) {
      faults.push(detail.fault);
      const atMs = view.playheadMs;
      // A suspended DAG never ends.
      const resumes =
        detail.fault.kind === "suspend-dag" ? [{ kind: "resume-dag", at: { ms: 9000 } }] : [];
      const history = await record(job, { ...options, faults: [...faults, ...resumes] });
      view.resumeAtMs = atMs;
      view.history = history;
      globalThis.resumedAtMs = view.playheadMs;
    }
    globalThis.acts.push(detail);
  });
  view.history = await record(job, options);
  view.seek(Number.POSITIVE_INFINITY);
}
