// Both JavaScript APIs on every shape and size. A row is the geometric mean of four operations.
import assert from "node:assert/strict";
import { arquero, byHand, dags, OPERATIONS, rdds } from "../../harness/keyed-work.js";
import { race, sameRecords } from "../../harness/race.js";
import { recordsOf, SHAPES, SIZES } from "../../harness/shapes.js";
import { formatNumber } from "../../harness/table.js";

const CONTENDERS = { RDDs: rdds, DAG: dags, byHand, arquero };

/** The smaller sizes have warmed everything up for the largest. */
const roundsFor = (size) => (size < 1e6 ? { warmUps: 1, rounds: 3 } : { warmUps: 0, rounds: 1 });

export default async function shapes() {
  const rows = { RDDs: [], DAG: [] };
  for (const shape of SHAPES) {
    for (const size of SIZES) {
      const records = recordsOf(shape, size);
      const times = [];
      for (const operation of OPERATIONS) times.push(await time(operation, shape, records, size));
      for (const api of Object.keys(rows)) rows[api].push(rowOf(api, shape, size, times));
    }
  }
  return Object.values(rows).flat();
}

function time(operation, shape, records, size) {
  const contenders = Object.entries(CONTENDERS).map(([name, work]) => [
    name,
    () => work[operation](shape, records),
  ]);
  const checkRecords = sameRecords();
  const check = (answer, name) => {
    checkRecords(answer, name);
    const follows = ([key], i) => i === 0 || shape.compare(answer[i - 1][0], key) <= 0;
    if (operation === "sort") assert(answer.every(follows), `${name} gave keys out of order`);
  };
  return race(Object.fromEntries(contenders), { check, ...roundsFor(size) });
}

function rowOf(api, shape, size, times) {
  const ours = times.map((each) => each[api]);
  const peers = times.map((each) => Math.min(each.byHand, each.arquero));
  const list = (figures) => `${figures.map(formatNumber).join(", ")} ms`;
  return {
    work: `${api}, ${shape.name}, ${formatNumber(size)}: ${OPERATIONS.join(", ")}`,
    ours: list(ours),
    against: `the faster of hand-written JS and Arquero ${list(peers)}`,
    ratio: ours.reduce((product, ms, at) => (product * peers[at]) / ms, 1) ** (1 / ours.length),
  };
}
