// What counts against maxMemoryBytes besides sources, shuffles and caches.
import { createSession } from "dagling";
import { describe, expect, test } from "vitest";
import { collectGarbage } from "./support/gc.js";

const getStoredBytes = (session) => session.getMetrics().storedBytes;

test("a front end's reservation counts until it is released or the session closes", async () => {
  const session = await createSession({ maxMemoryBytes: 1000 });
  const { memory } = session.driver;
  const id = memory.reserve(600);
  expect(getStoredBytes(session)).toBe(600);
  for (const bytes of [401, 2 ** 40])
    expect(() => memory.reserve(bytes)).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
  memory.release(id);
  memory.release(id);
  const secondId = memory.reserve(1000);
  expect(getStoredBytes(session)).toBe(1000);
  session.close();
  memory.release(secondId);
  expect(getStoredBytes(session)).toBe(0);
});

describe("emitted output", () => {
  const TEXT = "x".repeat(100_000);
  const emit = (ctx) => ctx.emit(TEXT);
  const DAG = { vertices: [{ name: "A", parallelism: 1, processor: emit }] };

  async function runDag(session) {
    return (await session.submitDAG(DAG).waitForCompletion()).id;
  }

  /** A session that has run enough DAGs since the `held` and the `dropped` one to evict both. */
  async function createFullSession() {
    const session = await createSession({ maxMemoryBytes: 1e6 });
    const held = session.submitDAG(DAG);
    const droppedId = await runDag(session);
    for (let count = 0; count < 10; count++) await runDag(session);
    await collectGarbage();
    return { session, held, dropped: session.getDAGClient(droppedId) };
  }

  test("counts until its DAG is purged, and outlives its client", async () => {
    const session = await createSession();
    const id = await runDag(session);
    await collectGarbage();
    const client = session.getDAGClient(id);
    expect(client.getOutput("A")).toEqual([[TEXT]]);
    const { dagBytes } = client.getDAGStatus(["GET_MEMORY_USAGE"]).memory;
    expect([getStoredBytes(session), dagBytes]).toEqual([100_013, 100_013]);
    session.purge();
    expect([getStoredBytes(session), client.getOutput("A")]).toEqual([0, [[TEXT]]]);
  });

  test("is evicted past half the budget, and then only a held client has it", async () => {
    const { session, held, dropped } = await createFullSession();
    expect(getStoredBytes(session)).toBe(4 * 100_013);
    expect(held.getOutput("A")).toEqual([[TEXT]]);
    expect(session.getDAGClient(held.getDagIdentifierString())).toBe(held);
    expect(() => dropped.getOutput("A")).toThrow("evicted under maxMemoryBytes");
  });

  test("is evicted when other data needs the memory", async () => {
    const { session } = await createFullSession();
    session.sparkContext.broadcast(new Uint8Array(950_000)).destroy();
    expect(getStoredBytes(session)).toBe(0);
  });

  test("is kept by a partial rerun only if it still exists", async () => {
    const { held, dropped } = await createFullSession();
    held.rerun({ failedOnly: true });
    expect(() => dropped.rerun({ failedOnly: true })).toThrow("evicted under maxMemoryBytes");
    dropped.rerun();
    for (const client of [held, dropped]) {
      const { memory } = await client.waitForCompletion(["GET_MEMORY_USAGE"]);
      expect([memory.dagBytes, client.getOutput("A")]).toEqual([100_013, [[TEXT]]]);
    }
  });
});

describe("a broadcast", () => {
  const broadcastBytes = (session) => session.sparkContext.broadcast(new Uint8Array(400_000));

  test("counts until it is destroyed", async () => {
    const session = await createSession({ maxMemoryBytes: 1e6 });
    const broadcasts = [broadcastBytes(session), broadcastBytes(session)];
    await collectGarbage();
    expect(getStoredBytes(session)).toBe(2 * 400_013);
    expect(() => broadcastBytes(session)).toThrow(
      expect.objectContaining({ code: "OUT_OF_MEMORY" }),
    );
    for (const broadcast of broadcasts) broadcast.destroy();
    expect(getStoredBytes(session)).toBe(0);
  });

  test("that was dropped does not keep a task from the budget", async () => {
    const session = await createSession({ maxMemoryBytes: 1e6 });
    for (let count = 0; count < 2; count++) broadcastBytes(session);
    expect(await session.sparkContext.range(0, 40_000).repartition(2).count()).toBe(40_000);
  });
});

test("a session that is dropped without close is collected, unless a client is held", async () => {
  async function runSession() {
    const session = await createSession();
    session.subscribe(() => session.now());
    const processor = (ctx) => ctx.emit(session.now());
    const client = session.submitDAG({ vertices: [{ name: "A", parallelism: 1, processor }] });
    await session.sparkContext.range(0, 9).repartition(2).count();
    return { client, reference: new WeakRef(session) };
  }
  const references = [await runSession().then(({ reference }) => reference)];
  const { client } = await runSession();
  await expect.poll(() => collectGarbage().then(() => references[0].deref())).toBeUndefined();
  client.rerun();
  expect((await client.waitForCompletion()).state).toBe("SUCCEEDED");
});
