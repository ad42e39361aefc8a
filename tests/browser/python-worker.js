// A Worker as a page would write it, on the built package.
import { createSession } from "/dist/browser.js";
import { loadPython } from "/dist/python.js";

const [python] = await Promise.all([loadPython(), createSession()]);

addEventListener("message", async ({ data: { name, script, files, options } }) => {
  python.files.createDirectory(`/home/${name}`);
  python.pyodide.FS.chdir(`/home/${name}`);
  for (const [path, text] of Object.entries(files)) python.files.write(path, text);
  const session = await createSession(options);
  postMessage({ ...python.run(session, script), jobs: session.listDAGs().total });
  session.close();
});
postMessage("ready");
