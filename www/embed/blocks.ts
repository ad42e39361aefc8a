// Gives each marked code block a `<dagling-run>`, for as long as the block is in the page.
// React and its kind may own the block, so it is never moved, and nothing in it is changed.
import { restoreAnnotations } from "./annotations.js";
import { blockIn, wrapperOf } from "./code-text.js";
import type { RunElement } from "./element.js";
import { reattachBlocks } from "./paragraphs.js";
import { OUT_OF_SIGHT, sheet } from "./sheet.js";

interface Mount {
  readonly run: RunElement;
  /** Whether the page has left it as it was made. */
  isInPlace(): boolean;
  remove(): void;
}

const mounts = new Map<Element, Mount & { key: string }>();
/** A page may take a block out and put it back later, and a reader's edits are in its embed. */
const lastRuns = new WeakMap<Element, RunElement>();
const REPLACED = "data-dagling-replaced";
let replacedStyles: CSSStyleSheet | undefined;

const keyOf = (pre: Element): string => `${location.pathname}\n${pre.textContent}`;

export function watchBlocks(): void {
  scan();
  new MutationObserver((records) => {
    if (records.some(touchesCode)) scan();
  }).observe(document, { childList: true, characterData: true, subtree: true });
}

function touchesCode({ target, addedNodes, removedNodes }: MutationRecord): boolean {
  const parent = target instanceof Element ? target : target.parentElement;
  return (
    Boolean(parent?.closest("pre")) ||
    [...addedNodes, ...removedNodes].some(
      (node) => node instanceof Element && (node.matches("pre") || node.querySelector("pre")),
    )
  );
}

function scan(): void {
  reattachBlocks(document);
  // Docusaurus makes each block anew once it has hydrated, and a run may be under way by then.
  const spare = new Map<string, RunElement>();
  for (const [pre, mount] of mounts) {
    if (pre.isConnected && mount.isInPlace() && isMarked(pre)) continue;
    mounts.delete(pre);
    mount.remove();
    spare.set(mount.key, mount.run);
  }
  for (const pre of document.querySelectorAll("pre")) {
    const own = pre.closest("dagling-run") as RunElement | null;
    if (!own && !mounts.has(pre) && isMarked(pre)) {
      const key = keyOf(pre);
      const last = lastRuns.get(pre);
      const mount = mountOn(pre, last?.block === pre ? last : spare.get(key));
      mounts.set(pre, { ...mount, key });
      lastRuns.set(pre, mount.run);
      if (spare.get(key) === mount.run) spare.delete(key);
    }
    const run = own ?? mounts.get(pre)?.run;
    if (run) restoreAnnotations(pre);
    run?.refresh();
  }
}

function isMarked(pre: Element): boolean {
  try {
    return blockIn(pre) !== undefined;
  } catch {
    // Its marker has a mistake, which its element will tell of.
    return true;
  }
}

function mountOn(
  pre: HTMLElement,
  run = document.createElement("dagling-run") as RunElement,
): Mount {
  run.block = pre;
  run.replaceChildren();
  const wrapper = wrapperOf(pre);
  const mount = wrapper ? inShadowOf(wrapper, pre, run) : after(pre, run);
  if (run.shadowRoot?.querySelector("dagling-card")) run.onLive?.(true);
  const watcher = hideWith(pre, wrapper ?? pre.parentElement, run);
  return {
    ...mount,
    remove() {
      watcher.disconnect();
      mount.remove();
    },
  };
}

/** Tabs may hide a block in any way, but each way changes its size. `host` holds both. */
function hideWith(pre: Element, host: Element | null, run: RunElement): ResizeObserver {
  const isHidden = (part: Element | null): boolean =>
    part !== null &&
    part !== host &&
    (getComputedStyle(part).display === "none" || isHidden(part.parentElement));
  const follow = (): void => {
    if (run.block === pre) run.toggleAttribute("data-concealed", isHidden(pre));
  };
  // A change of layout from inside the callback would be reported to the page as an error.
  const watcher = new ResizeObserver(() => requestAnimationFrame(follow));
  for (const part of [pre, run]) watcher.observe(part, { box: "border-box" });
  follow();
  return watcher;
}

/** A shadow root is no part of what a framework compares, even while it hydrates. */
function inShadowOf(wrapper: HTMLElement, pre: HTMLElement, run: RunElement): Mount {
  const root = wrapper.shadowRoot ?? wrapper.attachShadow({ mode: "open" });
  const bare = sheet(`:host {
    border: 0 !important; padding: 0 !important; overflow: visible !important;
    background: none !important; box-shadow: none !important; color: inherit !important;
  }
  /* The wrapper may be a flex box. Its display stays the page's, which may hide it. */
  dagling-run { width: 100%; }`);
  run.onLive = (isLive) => {
    root.adoptedStyleSheets = isLive ? [bare] : [];
  };
  run.append(document.createElement("slot"));
  root.replaceChildren(run);
  return {
    run,
    isInPlace: () => wrapperOf(pre) === wrapper,
    // A shadow root cannot be taken off.
    remove() {
      root.adoptedStyleSheets = [];
      root.replaceChildren(document.createElement("slot"));
    },
  };
}

/** A `<pre>` cannot have a shadow root. */
function after(pre: HTMLElement, run: RunElement): Mount {
  // A router may bring back a copy of the page as it was left, with a dead embed in it.
  if (pre.nextElementSibling?.matches("dagling-run[data-block]")) pre.nextElementSibling.remove();
  pre.removeAttribute(REPLACED);
  replacedStyles ??= sheet(`[${REPLACED}] { ${OUT_OF_SIGHT} content-visibility: hidden; }`);
  if (!document.adoptedStyleSheets.includes(replacedStyles))
    document.adoptedStyleSheets.push(replacedStyles);
  run.dataset.block = "";
  run.onLive = (isLive) => pre.toggleAttribute(REPLACED, isLive);
  pre.after(run);
  return {
    run,
    isInPlace: () => pre.nextSibling === run,
    remove() {
      pre.removeAttribute(REPLACED);
      run.remove();
    },
  };
}
