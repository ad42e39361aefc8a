// Rust closures against a plain loop over a `HashMap` that does no shuffle. See benches/rust/keyed.rs.
import { OPERATIONS } from "../../harness/keyed-work.js";
import { race, roundsFor, sameAnswer } from "../../harness/race.js";
import { remoteRust } from "../../harness/remote.js";
import { recordsOf, SHAPES, SIZES } from "../../harness/shapes.js";
import { formatCount, formatMs, formatNumber } from "../../harness/table.js";

const INTERFACES = { rdds: "RDDs", dags: "The DAG API" };

/** A tiny input shows only what a job costs, which is the same for every shape. */
const shapesAt = (size) => (size > 100 ? SHAPES : SHAPES.slice(0, 1));

export default async function keyed() {
  const ask = remoteRust();
  const measured = [];
  for (const size of SIZES) {
    for (const shape of shapesAt(size)) {
      await ask(recordsOf(shape, size));
      const times = [];
      for (const work of OPERATIONS) {
        const contenders = ["loop", ...Object.keys(INTERFACES)].map((contender) => [
          contender,
          () => ask({ work, contender, partitions: shape.partitions }),
        ]);
        const rounds = size < 1_000_000 ? roundsFor(size) : { warmUps: 0, rounds: 1 };
        times.push(await race(Object.fromEntries(contenders), { check: sameAnswer(), ...rounds }));
      }
      measured.push({ data: `${formatCount(size)} records, ${shape.name}`, times });
    }
  }
  return Object.entries(INTERFACES).flatMap(([contender, label]) =>
    measured.map(({ data, times }) => {
      const ratios = times.map((time) => time[contender] / time.loop);
      const each = (describe) => OPERATIONS.map((work, at) => `${work} ${describe(at)}`).join(", ");
      return {
        work: `${label}: ${data} (geometric mean)`,
        ours: each((at) => `${formatNumber(ratios[at])}x`),
        against: `a plain loop: ${each((at) => formatMs(times[at].loop))}`,
        ratio: ratios.reduce((a, b) => a * b) ** (1 / ratios.length),
        target: { atMost: 2 },
      };
    }),
  );
}
