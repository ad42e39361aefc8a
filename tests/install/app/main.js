import "dagling/embed";
import { parseLesson } from "dagling/lessons";
import { loadPython } from "dagling/python";
import { shuffleCount } from "dagling/testing";
import "dagling/view";
import { counts, session } from "./count.js";

document.querySelector("dagling-view").session = session;
document.querySelector("pre").textContent = JSON.stringify(counts);
Object.assign(globalThis, { loadPython, parseLesson, session, shuffleCount });
