// A plain DAG for the lab, whose text is "STAGES TASKS". With no digits in its names, nothing in it
// is folded as a loop, so all of it is laid out and drawn as it starts to run.
export default async (session, text) => {
  const [stages, tasks] = text.split(" ").map(Number);
  const names = Array.from({ length: stages }, (_, index) =>
    String(index).replace(/\d/g, (digit) => "abcdefghij"[digit]),
  );
  const client = session.submitDAG({
    vertices: names.map((name) => ({ name, parallelism: tasks })),
    edges: names
      .slice(1)
      .map((to, from) => ({ from: names[from], to, movement: "scatter-gather" })),
  });
  return [(await client.waitForCompletion()).state];
};
