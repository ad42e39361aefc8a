// Scenario 15: a panic poisons the wasm instance. Only a test build can be made to panic.
import { beforeEach, describe, expect, test, vi } from "vitest";
import { gate, refusal, single, WORD_COUNTS, wordCount } from "./support/dag.js";
import { importTrapSdk } from "./support/trap.js";

const { createSession, loadHistory, loadTrap } = await importTrapSdk();
const TRAPPED = refusal("ENGINE", /trapped.*create a new session/);

describe("15. a panic", () => {
  beforeEach(() => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    return () => logged.mockRestore();
  });

  test.each(["outside", "a task", "a listener"])("from %s", async (place) => {
    const session = await createSession();
    const panic = await loadTrap();
    const trap = () => expect(panic).toThrow(TRAPPED);
    const finished = session.submitDAG(wordCount());
    await finished.waitForCompletion();
    const history = await loadHistory(session.exportHistory());

    const started = gate();
    const waiting = session.submitDAG(single((ctx) => started.resolve(ctx.signal) ?? gate()));
    const waiters = [
      waiting.waitForCompletion(),
      waiting.awaitDAGStatus([], 1e9),
      waiting.waitForCompletionWithStatusUpdates([], () => {}),
    ];
    const signal = await started;
    let runs = 0;
    if (place === "outside") trap();
    else if (place === "a task")
      session.submitDAG(single(() => runs++ + trap(), { parallelism: 9 }));
    else session.subscribe(trap) && session.submitDAG(single());

    for (const status of [...(await Promise.all(waiters)), waiting.getDAGStatus()])
      expect(status).toMatchObject({
        state: "ERROR",
        isCompleted: true,
        progress: { runningTaskCount: 0 },
        diagnostics: [expect.stringContaining("trapped")],
      });
    expect([signal.aborted, runs]).toEqual([true, place === "a task" ? 1 : 0]);
    expect(() => session.submitDAG(wordCount())).toThrow(TRAPPED);
    expect(() => finished.getTasks("Summation")).toThrow(TRAPPED);
    expect(finished.getDAGStatus().state).toBe("SUCCEEDED");
    expect(finished.getOutput("Summation")).toEqual(WORD_COUNTS);
    expect(() => history.endMs).toThrow(TRAPPED);
    waiting.tryKillDAG();
    session.close();

    const fresh = (await createSession()).submitDAG(wordCount());
    await fresh.waitForCompletion();
    expect(fresh.getOutput("Summation")).toEqual(WORD_COUNTS);
  });
});
