import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { formatNumber } from "../harness/table.js";

const BUDGET_KB = 400;

/** @param {string} file */
const kilobytes = (file) =>
  gzipSync(readFileSync(new URL(`../../dist/${file}`, import.meta.url))).length / 1000;

export default function size() {
  const [wasm, sdk] = [kilobytes("dagling.wasm"), kilobytes("browser.js")];
  return {
    work: "The wasm and the browser SDK, gzipped",
    ours: `${formatNumber(wasm + sdk)} kB (wasm ${formatNumber(wasm)}, SDK ${formatNumber(sdk)})`,
    against: `budget ${BUDGET_KB} kB`,
    ratio: (wasm + sdk) / BUDGET_KB,
    target: { atMost: 1 },
  };
}
