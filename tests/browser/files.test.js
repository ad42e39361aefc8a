import { expect, test } from "vitest";
import { useSite } from "./helpers.js";

const site = useSite(".");

test("a page starts with no files, and reads and saves those that it is given", async () => {
  const page = await site("tests/browser/own-page.html");
  const { missing, saved } = await page.evaluate(async () => {
    const empty = (await createSession()).sparkContext.textFile("a.txt");
    const missing = await empty.count().catch((error) => error.message);
    const picked = new File(["\ufeffé\r\nb"], "a.txt");
    const session = await createSession({ files: { [picked.name]: await picked.arrayBuffer() } });
    const lines = session.sparkContext.textFile("*.txt", 1);
    await lines.map((line) => line.toUpperCase()).saveAsTextFile("out");
    return { missing, saved: new TextDecoder().decode(session.files.read("out/part-00000")) };
  });
  expect(missing).toBe("Input path does not exist: /a.txt");
  expect(saved).toBe("É\nB\n");
});
