import { frameRow, scrubAndPlay, withRecordedRun } from "../harness/view.js";

export default function viewFrames() {
  return withRecordedRun(200, 50, async (page) => {
    await page.evaluate("bench.open()");
    const work = "The longest frame while scrubbing and playing 200 stages and 10,000 tasks";
    return frameRow(work, await scrubAndPlay(page));
  });
}
