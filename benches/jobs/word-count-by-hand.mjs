import { readFileSync } from "node:fs";

const counts = new Map();
for (const line of readFileSync(process.argv[2], "utf8").trimEnd().split("\n")) {
  for (const word of line.split(" ")) counts.set(word, (counts.get(word) ?? 0) + 1);
}
console.log(Array.from(counts, (pair) => JSON.stringify(pair)).join("\n"));
