// The page has createSession, loadHistory, pair and view as globals, from own-page.js.
import { expect, test } from "vitest";
import {
  button,
  details,
  HOSTILE,
  shownCounters,
  statusShows,
  useSite,
  vertex,
} from "./helpers.js";

const site = useSite(".");
const open = (options) => site("tests/browser/own-page.html", options);

test("the view can be imported on a server", async () => {
  expect(globalThis.document).toBeUndefined();
  await expect(import("dagling/view")).resolves.toBeDefined();
});

test("a session set before its DAGs plays each as it comes, and any can be chosen", async () => {
  const page = await open();
  await page.evaluate(async () => {
    view.session = await createSession();
  });
  await statusShows(page, "No DAG yet");
  await page.evaluate(() => void view.session.submitDAG(pair("first")));
  await statusShows(page, "_1 RUNNING");
  await statusShows(page, "_1 SUCCEEDED");
  await page.evaluate(() => {
    const processor = () => {
      throw new Error("no good");
    };
    view.session.submitDAG(pair("second", { processor }));
  });
  await statusShows(page, "_2 FAILED");
  expect(await page.getByRole("region", { name: "Diagnostics" }).textContent()).toContain(
    "Error: no good",
  );
  await page.getByLabel("DAG", { exact: true }).selectOption({ label: "1. first" });
  await statusShows(page, "_1 SUCCEEDED");
});

test("a DAG shows nothing of the one before, though its vertices have the same names", async () => {
  const page = await open();
  await page.evaluate(async () => {
    const session = await createSession();
    const vertices = ["A", "B", "C"].map((name) => ({ name, parallelism: 1 }));
    for (const [name, to] of [
      ["first", "B"],
      ["second", "C"],
    ])
      await session
        .submitDAG({ name, vertices, edges: [{ from: "A", to, movement: "broadcast" }] })
        .waitForCompletion();
    view.session = session;
    view.seek(Number.MAX_VALUE);
  });
  const choose = async (label) => {
    await page.getByLabel("DAG", { exact: true }).selectOption({ label });
    await statusShows(page, `_${label[0]} SUCCEEDED`);
    const [a, b, c] = await Promise.all([..."ABC"].map((name) => vertex(page, name).boundingBox()));
    return {
      width: a.width,
      consumers: [b.x > a.x + 1 && "B", c.x > a.x + 1 && "C"].filter(Boolean),
    };
  };
  const first = await choose("1. first");
  expect(first.consumers).toEqual(["B"]);
  for (let step = 0; step < 4; step++) await button(page, "Zoom in").click();
  expect((await vertex(page, "A").boundingBox()).width).toBeGreaterThan(2 * first.width);
  expect(await choose("2. second")).toEqual({ width: first.width, consumers: ["C"] });
});

test("a loop has its own DAG's rounds, though the DAG before folded to the same shape", async () => {
  const page = await open();
  await page.evaluate(async () => {
    const session = await createSession({ maxConcurrentDAGs: 2 });
    const chains = [6, 9].map((length) => {
      const vertices = Array.from({ length }, (_, at) => ({ name: `v${at}`, parallelism: 1 }));
      const edges = vertices
        .slice(1)
        .map(({ name }, at) => ({ from: `v${at}`, to: name, movement: "broadcast" }));
      return session.submitDAG({ vertices, edges }).waitForCompletion();
    });
    await Promise.all(chains);
    view.session = session;
    view.seek(0);
  });
  const rounds = [];
  for (const index of [1, 0]) {
    await page.getByLabel("DAG", { exact: true }).selectOption({ index });
    await statusShows(page, `_${index + 1} RUNNING`);
    rounds.push(await page.locator(".round span").textContent());
  }
  expect(rounds).toEqual(["round 2 of 9", "round 2 of 6"]);
});

test("a session set after its DAG has ended is played, even if it is closed at once", async () => {
  const page = await open();
  const counters = await page.evaluate(async () => {
    const session = await createSession();
    const status = await session.submitDAG(pair("done")).waitForCompletion(["GET_COUNTERS"]);
    globalThis.states = new Set();
    view.addEventListener("dagling-change", ({ detail }) => states.add(detail.status?.state));
    view.session = session;
    session.close();
    return status.counters;
  });
  await statusShows(page, "SUCCEEDED");
  expect(await page.evaluate(() => [...states])).toContain("RUNNING");
  expect(await shownCounters(page)).toEqual(counters);
});

test("a session set before the element is defined is shown", async () => {
  const page = await open();
  await page.evaluate(async () => {
    const early = document.implementation.createHTMLDocument().createElement("dagling-view");
    early.session = await createSession();
    early.speed = 4;
    early.session.submitDAG(pair("early"));
    view.replaceWith(early);
  });
  await statusShows(page, "SUCCEEDED");
});

test.each(["data", "text", "History"])("history may be %s", async (form) => {
  const page = await open();
  await page.evaluate(async (form) => {
    const session = await createSession();
    await session.submitDAG(pair("saved")).waitForCompletion();
    const data = session.exportHistory();
    view.history = { data, text: JSON.stringify(data), History: await loadHistory(data) }[form];
    view.seek(Number.POSITIVE_INFINITY);
  }, form);
  expect(await page.getByRole("status").innerText()).toMatch(/^dag_\w+_1\s+SUCCEEDED$/);
});

test("a History that grows is followed, even while its clock stands still", async () => {
  const page = await open();
  await page.evaluate(async () => {
    const session = await createSession({
      costs: { containerLaunchMs: 0, taskMs: 0, recordMs: 0 },
    });
    const feed = session.followHistory();
    const client = session.submitDAG(pair("instant"));
    view.history = await loadHistory(feed.next());
    await client.waitForCompletion();
    view.history.append(feed.next());
  });
  await statusShows(page, "SUCCEEDED");
});

test("a year of modelled time plays to its end with no animation frames", async () => {
  const page = await open();
  await page.evaluate(async () => {
    globalThis.requestAnimationFrame = () => 0;
    view.session = await createSession();
    view.session.submitDAG(pair("slow", { processor: { builtin: "sleep", ms: 365 * 86_400_000 } }));
  });
  await statusShows(page, "RUNNING");
  await statusShows(page, "SUCCEEDED");
});

test("Pause holds the playhead, and Speed sets how far it moves", async () => {
  const page = await open();
  await page.clock.install();
  await page.evaluate(async () => {
    const session = await createSession();
    await session.submitDAG(pair("paused")).waitForCompletion();
    view.session = session;
    view.pause();
  });
  await page.clock.pauseAt(Date.now() + 3_600_000);
  const playhead = () => page.evaluate(() => view.playheadMs);
  const advanceAt = async (speed) => {
    await page.evaluate(() => view.seek(0));
    await page.getByLabel("Speed").selectOption(speed);
    await button(page, "Play").click();
    await page.clock.runFor(640);
    await button(page, "Pause").click();
    const paused = await playhead();
    await page.clock.runFor(640);
    expect(await playhead()).toBe(paused);
    return paused;
  };
  const slow = await advanceAt("0.25");
  expect((await advanceAt("1")) / slow).toBeCloseTo(4, 0);
});

test("stepping visits every moment, both ways", async () => {
  const page = await open();
  const moments = await page.evaluate(async () => {
    const session = await createSession();
    const times = new Set([0]);
    session.subscribe((event) => event.type === "attempt" && times.add(event.atMs));
    await session.submitDAG(pair("steps")).waitForCompletion();
    view.session = session;
    view.pause();
    return [...times];
  });
  const walk = async (label) => {
    const seen = [];
    for (const _ of moments) {
      seen.push(await page.evaluate(() => view.playheadMs));
      await button(page, label).click();
    }
    return seen;
  };
  expect(moments.length).toBeGreaterThan(3);
  expect(await walk("Step forward")).toEqual(moments);
  expect(await walk("Step back")).toEqual(moments.toReversed());
  await button(page, "Play").click();
  await statusShows(page, "SUCCEEDED");
});

test("bad input gets a message, and the view goes on working", async () => {
  const page = await open();
  const shows = (text) => page.getByRole("alert").filter({ hasText: text }).waitFor();
  await page.evaluate(() => {
    view.history = { format: "other" };
  });
  await shows("not a saved dagling run");
  await page.evaluate(() => {
    view.session = createSession();
  });
  await shows("await what createSession() returns");
  await page.evaluate(async () => {
    view.session = await createSession();
    view.session.submitDAG(pair("fine"));
  });
  await statusShows(page, "SUCCEEDED");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("names, counters, logs and diagnostics stay text", async () => {
  const page = await open();
  await page.evaluate(async (text) => {
    const processor = (ctx) => {
      ctx.log(`log ${text}`);
      ctx.counter("<b>group</b>", "<b>name</b>").increment();
      if (ctx.attempt === 0) throw new Error(`error ${text}`);
    };
    const names = [text, "__proto__", "constructor"];
    view.session = await createSession();
    view.session.submitDAG({
      name: text,
      vertices: names.map((name) => ({ name, parallelism: 1, processor })),
      edges: names.slice(1).map((to) => ({ from: text, to, movement: "broadcast" })),
    });
  }, HOSTILE);
  await statusShows(page, "SUCCEEDED");
  expect(await page.locator(".vertex .top button").allTextContents()).toEqual([
    HOSTILE,
    "__proto__",
    "constructor",
  ]);
  await vertex(page, HOSTILE).locator(".task").click();
  const shown = await details(page).textContent();
  for (const text of [`log ${HOSTILE}`, `error ${HOSTILE}`, "<b>group</b>", "<b>name</b>"])
    expect(shown).toContain(text);
  expect(await page.locator("dagling-view").locator("img, script").count()).toBe(0);
  expect(await page.evaluate(() => globalThis.injected)).toBeUndefined();
});

test("it follows the host's colour scheme and variables, and a wish for less motion", async () => {
  const page = await open({ reducedMotion: "reduce" });
  await page.evaluate(async () => {
    view.session = await createSession();
    view.session.submitDAG(pair("themed"));
    view.seek(0);
  });
  const style = (selector, name) =>
    page
      .locator(selector)
      .first()
      .evaluate((element, name) => getComputedStyle(element)[name], name);
  expect(await style('[data-icon="spinner"]', "animationName")).toBe("none");
  expect(await style(".vertex", "backgroundColor")).toBe("rgb(255, 255, 255)");
  await page.evaluate(() => document.body.style.setProperty("color-scheme", "dark"));
  expect(await style(".vertex", "backgroundColor")).toBe("rgb(23, 26, 35)");
  await page.evaluate(() => document.body.style.setProperty("--dagling-surface", "rgb(1, 2, 3)"));
  expect(await style(".vertex", "backgroundColor")).toBe("rgb(1, 2, 3)");
});

test("a view that is taken out of the page and put back catches up", async () => {
  const page = await open();
  await page.evaluate(async () => {
    view.session = await createSession();
    view.remove();
    await view.session.submitDAG(pair("unseen")).waitForCompletion();
    document.body.append(view);
  });
  await statusShows(page, "SUCCEEDED");
  expect(await page.locator(".vertex").count()).toBe(2);
});

test("two fingers zoom the graph about the point between them, and leave the page as it is", async () => {
  const page = await site("tests/browser/own-page.html", { hasTouch: true });
  await page.evaluate(() => show("concurrent", {}));
  const box = page.locator(".vertex").first();
  const before = await box.boundingBox();
  const [x, y] = [before.x + before.width / 2, before.y + before.height / 2];
  const fingers = await page.context().newCDPSession(page);
  const touch = (type, ...offsets) =>
    fingers.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: offsets.map((offset, id) => ({ id, x: x + offset, y })),
    });
  await touch("touchStart", -30, 30);
  for (let apart = 35; apart <= 60; apart += 5) await touch("touchMove", -apart, apart);
  await touch("touchEnd");
  await expect.poll(async () => (await box.boundingBox()).width / before.width).toBeCloseTo(2, 1);
  const after = await box.boundingBox();
  expect(after.x).toBeLessThan(x);
  expect(after.x + after.width).toBeGreaterThan(x);
  expect(await page.evaluate(() => visualViewport.scale)).toBe(1);
});
