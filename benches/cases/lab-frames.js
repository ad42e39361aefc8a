import { frameRow, press, putInLab, scrubAndPlay, TROUBLED, withLab } from "../harness/view.js";

/** The job with the longest frames, which is therefore the one to try in other layouts. */
const PAGERANK = { file: "rounds.js", stage: 1 };

function measure(work, { file, stage, viewport, compares }) {
  return withLab(async (page) => {
    await putInLab(page, { file, text: "200 50", settings: TROUBLED });
    const frames = [];
    // The inspector shows the DAG, and then a stage.
    for (const selectsStage of [false, true]) {
      if (compares && selectsStage)
        frames.push(...(await press(page, 'button:text-is("Compare")')));
      const run = page.getByRole("button", { name: "Run", exact: true });
      frames.push(...(await run.evaluate((...args) => bench.runJob(...args), selectsStage)));
    }
    frames.push(...(await scrubAndPlay(page, stage)));
    return frameRow(work, frames);
  }, viewport);
}

export default async () => [
  await measure("The same in the lab, and while that job streams in from its Worker", {
    file: "shuffles.js",
  }),
  await measure("The same, for a DAG of that size that does not fold", { file: "chain.js" }),
  await measure("The same, for PageRank in 100 jobs", PAGERANK),
  await measure("PageRank at 390x844", { ...PAGERANK, viewport: { width: 390, height: 844 } }),
  await measure("PageRank at 1920x1080", { ...PAGERANK, viewport: { width: 1920, height: 1080 } }),
  await measure("PageRank in two runs side by side", { ...PAGERANK, compares: true }),
];
