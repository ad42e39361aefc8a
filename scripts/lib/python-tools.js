import { join } from "node:path";
import { ensurePythonPackages } from "../setup/python.js";
import { run } from "./run.js";

/** @type {(tool: string, args: string[]) => Promise<void>} */
const runTool = async (tool, args) => run(join(await ensurePythonPackages("check"), tool), args);

/** @param {string[]} args */
export const ruff = (...args) => runTool("ruff", args);

export const mypy = () => runTool("mypy", ["--config-file", "python/mypy.ini", "python"]);
