const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat"];

/** @param {import("dagling").Session} session */
export default async (session) => {
  /** @param {string} day */
  async function report(day) {
    const client = session.submitDAG({
      name: day,
      containerGroup: "reports",
      vertices: [
        {
          name: "Read",
          parallelism: 2,
          source: { text: session.files.read(`${day}.txt`, 0, Infinity) },
          processor: { builtin: "tokenize" },
        },
        { name: "Count", parallelism: 1, processor: { builtin: "sum" } },
      ],
      edges: [{ from: "Read", to: "Count", movement: "scatter-gather", ordered: true }],
    });
    await client.waitForCompletion();
    const [counts] = client.getOutput("Count");
    console.log(`${day}: ${counts.map((pair) => pair.join(" ")).join(", ")}`);
  }

  await Promise.all(DAYS.map(report));
};
