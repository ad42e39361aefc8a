import { COUNTERS, counted, twoSteps } from "../harness/dags.js";

export default async (session, [tasks]) =>
  counted(await session.submitDAG(twoSteps(Number(tasks))).waitForCompletion(COUNTERS));
