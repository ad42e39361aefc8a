import type { SavedRun } from "dagling";

/** `<dagling-run>`. Its attributes are the options of a marker. */
export interface DaglingRun extends HTMLElement {
  /** The job, in place of a `<pre>` inside the element. */
  code: string | undefined;
  /** A saved run, or its address, in place of a job. */
  history: SavedRun | string | undefined;
}

/** `window.daglingConfig`, or `data-` attributes of the loader's tag. */
export interface Config {
  /** The folder that holds `viewer.js`, for a classic loader that is not in it. */
  base?: string;
  /** The folder that a block's paths start from. Omitted: the page's address. */
  files?: string;
}

declare global {
  interface Window {
    daglingConfig?: Config;
  }
}
