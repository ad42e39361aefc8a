// The loader as a classic script, which a site generator may rename and move away from its folder.
import { folderOf, start } from "./start.js";

const script = document.currentScript as HTMLScriptElement;
// Now, as the page's address may change before the viewer is needed.
const folder = folderOf("base", script) ?? script.src;

start(() => import(new URL("viewer.js", folder).href), script);
