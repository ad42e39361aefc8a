// Seeded inputs: every run, on every machine, measures the same data.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

const VOCABULARY = 50_000;
const WORDS_PER_LINE = 10;

/** A function that gives whole numbers from 0 to just below its argument. */
export function seededIntegers(seed) {
  const generator = xoroshiro128plus(seed);
  return (limit) => Math.floor(uniformFloat64(generator) * limit);
}

/** `count` different numbers, spread over 30 bits so that they are no use as array indices. */
export function distinctKeys(count) {
  const below = seededIntegers(1);
  const keys = new Set();
  while (keys.size < count) keys.add(below(2 ** 30));
  return [...keys];
}

/** `[key, value]` pairs, with keys drawn evenly from `keys` and values below 1,000. */
export function randomPairs(count, keys) {
  const below = seededIntegers(2);
  return Array.from({ length: count }, () => [keys[below(keys.length)], below(1000)]);
}

/** The user's text file, or else `words` words of generated text; and a label that says which. */
export function loadText(textFile, words) {
  if (!textFile) return { text: zipfText(words), label: `${words / 1e6}M words of Zipf text` };
  // With no byte order mark and one kind of line end, every contender sees the same words.
  const text = new TextDecoder().decode(readFileSync(textFile)).replace(/\r\n?/g, "\n");
  return { text, label: basename(textFile) };
}

/** As in real text, the word of rank r comes about 1/r as often as the first, and is longer. */
function zipfText(words) {
  const below = seededIntegers(3);
  const letter = () => String.fromCharCode(97 + below(26));
  const vocabulary = Array.from({ length: VOCABULARY }, (_, rank) => {
    const length = 2 + Math.floor(Math.log10(rank + 1)) + below(4);
    return Array.from({ length }, letter).join("");
  });
  // A rank whose logarithm is uniform has a density of 1/r.
  const word = () => vocabulary[Math.floor(VOCABULARY ** (below(2 ** 30) / 2 ** 30)) - 1];
  const line = () => Array.from({ length: WORDS_PER_LINE }, word).join(" ");
  return `${Array.from({ length: words / WORDS_PER_LINE }, line).join("\n")}\n`;
}
