import { gzipSync } from "node:zlib";
import { expect, vi } from "vitest";
import { makeLink, readLink } from "../../www/page/share-link.ts";
import { copy, damage, damageText } from "./damage.js";
import { fuzz } from "./support.js";

vi.stubGlobal("location", { href: "http://127.0.0.1/" });

const SHARED = {
  language: "python",
  code: "print('é')\n",
  lesson: "skew",
  settings: { containers: 2, faults: [{ kind: "kill-container", container: 0, at: { ms: 5 } }] },
};

fuzz(
  "a share link that is damaged at any layer is refused in plain words, or can be shared again",
  { seeds: 1000, outcomes: ["refused", "read"] },
  async (random) => {
    const layer = random.pick(["data", "data", "json", "gzip", "fragment"]);
    const shared = copy(SHARED);
    if (layer === "data") damage(random, shared, SHARED);
    let json = JSON.stringify(shared);
    if (layer === "json") json = damageText(random, json, [...'{}[]",:\\\0']);
    const packed = gzipSync(json);
    if (layer === "gzip") packed[random.below(packed.length)] ^= 1 << random.below(8);
    let fragment = `1.${packed.toString("base64url")}`;
    if (layer === "fragment") fragment = damageText(random, fragment, [..."=.% +2é"]);

    const read = await readLink(fragment).catch(({ message }) => {
      expect(message).toMatch(/^it is (damaged, cut short or too large|of version \d+, and this)/);
    });
    if (!read) return "refused";
    // gzip has a checksum, so damage outside it is never taken for other code.
    if (layer === "gzip" || layer === "fragment") expect(read).toEqual(SHARED);
    expect(await readLink((await makeLink(read)).split("#share=")[1])).toEqual(read);
    return "read";
  },
);
