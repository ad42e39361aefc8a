// Runs in the lab or in index.html, and times the frames of the view that is there.
const view = document.querySelector("dagling-view");
const part = (name) => view.shadowRoot.querySelector(`dagling-${name}`)?.shadowRoot;
const nextFrame = () => new Promise(requestAnimationFrame);
const isDrawn = () =>
  part("timeline")?.querySelector('[aria-busy="false"]') &&
  part("graph").querySelector('[aria-busy="false"] .vertex') &&
  (view.compact || part("inspector").querySelector("h2"));
const isBroken = () =>
  document.querySelector("dagling-source")?.error || document.querySelector('[role="alert"]');
const isAtEnd = () => view.playheadMs >= view.history.previousEventMs(Infinity);

/** The time from each frame to the next, while `goOn` does a frame's work and says to. */
async function gaps(goOn) {
  const times = [];
  await nextFrame();
  for (let before = performance.now(); goOn(times.length);) {
    await nextFrame();
    times.push(performance.now() - before);
    before += times.at(-1);
  }
  return times;
}

const open = () =>
  gaps((frame) => {
    if (frame === 0) view.history = globalThis.run;
    return frame < 3 || !isDrawn();
  });

/** Jumps back and forth, so that no frame is like the one before. */
const scrub = (frames) =>
  gaps((frame) => {
    view.seek(((frame * 0.618) % 1) * view.history.endMs);
    return frame < frames;
  });

const play = () =>
  gaps((frame) => {
    if (frame > 0) return !isAtEnd();
    view.seek(0);
    view.play();
    return true;
  });

const press = (button) =>
  gaps((frame) => {
    if (frame === 0) button.click();
    return frame < 5;
  });

/** In the lab: from a press of Run until the job has played to its end and its output shows. */
function runJob(button, selectsStage) {
  const output = document.querySelector("dagling-output");
  let toSelect = selectsStage;
  return gaps((frame) => {
    if (frame === 0) button.click();
    const stage = frame > 0 && toSelect && part("graph")?.querySelector(".vertex");
    if (stage) {
      stage.click();
      toSelect = false;
    }
    return frame < 3 || (!(output.rows && isDrawn()) && !isBroken());
  });
}

/** In the lab: presses Run, skips the playback, and gives what was printed once that is on show. */
async function runToOutput(button) {
  const output = document.querySelector("dagling-output");
  const last = view.history;
  button.click();
  do {
    await nextFrame();
    output.querySelector("button")?.click();
  } while (!isBroken() && (!view.history || view.history === last || output.note));
  await nextFrame();
  return output.printed;
}

globalThis.bench = { open, scrub, play, press, runJob, runToOutput };
