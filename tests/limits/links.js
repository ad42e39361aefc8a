// Share links past their limit. Each case runs in a capped process of its own.
import assert from "node:assert/strict";
import { constants, deflateRawSync, gzipSync } from "node:zlib";
import { build } from "esbuild";

/** The lab's own code, which Node cannot load as it is, being TypeScript. */
async function loadLinks() {
  const entryPoints = ["www/page/share-link.ts"];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  globalThis.location = { href: "http://127.0.0.1/" };
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

const linkTo = (json) => `1.${gzipSync(json).toString("base64url")}`;
const EMPTY = { code: "", settings: {}, language: "json" };
const ofSize = (bytes) => ({ ...EMPTY, code: " ".repeat(bytes - JSON.stringify(EMPTY).length) });

/** One gzip member of a gigabyte of spaces, which still fits in an address. */
export function gzipBomb() {
  // A full flush ends on a byte and refers to nothing before it, so its output can be repeated.
  const block = deflateRawSync(" ".repeat(1e7), { finishFlush: constants.Z_FULL_FLUSH });
  const header = gzipSync("").subarray(0, 10);
  return `1.${Buffer.concat([header, ...Array(100).fill(block)]).toString("base64url")}`;
}

export default {
  "one byte over 1 MB": async () => {
    const { makeLink, readLink } = await loadLinks();
    const [fits, over] = [ofSize(1e6), ofSize(1e6 + 1)];
    assert.deepEqual(await readLink((await makeLink(fits)).split("=")[1]), fits);
    await assert.rejects(makeLink(over), /over the limit of 1000 kB/);
    await assert.rejects(readLink(linkTo(JSON.stringify(over))), /too large/);
  },
  "a gzip bomb": async () => {
    const { readLink } = await loadLinks();
    await assert.rejects(readLink(gzipBomb()), ({ cause }) => cause.message === "too large");
  },
  "settings 400,000 deep": async () => {
    const { readLink } = await loadLinks();
    const deep = `{"faults":${"[".repeat(4e5)}${"]".repeat(4e5)}}`;
    await assert.rejects(readLink(linkTo(JSON.stringify(EMPTY).replace("{}", deep))), /too large/);
  },
};
