import { expect, test } from "vitest";
import { RECORDINGS, recording } from "../python/support.js";
import { useSite } from "./helpers.js";

const open = useSite(".");

test("recorded scripts run in a Worker, with the network off", async () => {
  const page = await open("package.json");
  const requests = [];
  page.context().on("request", (request) => requests.push(new URL(request.url())));
  await page.evaluate(async () => {
    const worker = new Worker("/tests/browser/python-worker.js", { type: "module" });
    const answer = () =>
      new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      });
    globalThis.runScript = (job) => {
      worker.postMessage(job);
      return answer();
    };
    await answer();
  });
  expect(new Set(requests.map(({ origin }) => origin))).toEqual(
    new Set([new URL(page.url()).origin]),
  );
  await page.context().setOffline(true);
  const loaded = requests.length;

  const options = { faults: [{ kind: "random", rate: 0.3 }] };
  for (const job of [...RECORDINGS, { ...recording("pagerank"), name: "with faults", options }]) {
    const result = await page.evaluate((job) => globalThis.runScript(job), job);
    expect(result, job.name).toMatchObject({ error: undefined, stdout: job.stdout });
    expect(result.jobs).toBeGreaterThan(0);
  }
  expect(requests).toHaveLength(loaded);
}, 180_000);
