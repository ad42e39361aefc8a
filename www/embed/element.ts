// `<dagling-run>` as the loader defines it: the author's own code block, until the reader is near.
import type { SavedRun } from "dagling";
import {
  type Attributes,
  OPTIONS,
  readSettings,
  type Settings,
  withAttributes,
} from "../../js/marks.js";
import { messageOf } from "../ui/message.js";
import { blockIn } from "./code-text.js";
import { assertNotRenderedAsMarkdown } from "./paragraphs.js";
import { OUT_OF_SIGHT, sheet } from "./sheet.js";
import type { DaglingRun } from "./types.js";

/** What an embed shows. A change to any of it makes a new card. */
export interface Content {
  code: string | undefined;
  saved: SavedRun | undefined;
  attributes: Attributes;
  settings: Settings;
  /** What the paths in `settings` start from. */
  folder: string;
}

export type LoadViewer = () => Promise<{ makeCard(content: Content): Promise<HTMLElement> }>;

export interface RunElement extends DaglingRun {
  /** A marked block that is not inside the element. */
  block: Element | undefined;
  onLive: ((isLive: boolean) => void) | undefined;
  /** Looks again at its code. */
  refresh(): void;
}

interface Shown {
  key: string;
  saved: SavedRun | undefined;
}

const NEAR = "600px";

const STYLES = `
  :host { display: block; }
  :host([hidden]), [hidden] { display: none; }
  :host([data-concealed]) { display: contents; }
  :host([data-concealed]) :not(slot) { display: none; }
  slot[inert] { display: block; ${OUT_OF_SIGHT} }
  p { margin: 0.5em 0 1em; font-size: 0.875em; overflow-wrap: anywhere; }
  i { position: absolute; transition: color 1ms; outline-color: color-mix(in srgb, currentcolor, currentcolor); }
`;

/** A function, because a server has no `HTMLElement` to extend. */
export function makeRunElement(load: LoadViewer, folder: URL | undefined): new () => RunElement {
  const styles = sheet(STYLES);

  return class extends HTMLElement implements RunElement {
    static observedAttributes = OPTIONS;

    block: Element | undefined;
    onLive: RunElement["onLive"];
    readonly #root = this.attachShadow({ mode: "open" });
    readonly #fallback = document.createElement("slot");
    readonly #why = Object.assign(document.createElement("p"), { role: "status", hidden: true });
    /** It inherits the page's text colour, and its transition tells when that has changed. */
    readonly #probe = document.createElement("i");
    readonly #nearness = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        this.#isNear = true;
        this.#followTheme();
        this.refresh();
      },
      // The second is for pages that scroll a box, and not the window.
      { rootMargin: NEAR, scrollMargin: NEAR } as IntersectionObserverInit,
    );
    #isNear = false;
    #card: HTMLElement | undefined;
    #shown: Shown | undefined;
    #code: string | undefined;
    #history: SavedRun | string | undefined;

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [styles];
      this.#root.append(this.#probe, this.#fallback, this.#why);
      this.#probe.ontransitionend = () => this.#followTheme();
      // Sites bind keys such as "/" and the arrows, and cannot see that an editor has the focus.
      for (const type of ["keydown", "keypress", "keyup"])
        this.#root.addEventListener(type, (event) => {
          if (event.target === this.#card) event.stopPropagation();
        });
      // What was set before the element was defined hides the accessors.
      for (const name of ["code", "history"] as const) {
        if (!Object.hasOwn(this, name)) continue;
        const value = this[name];
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
    }

    get code(): string | undefined {
      return this.#code;
    }

    set code(code: string | undefined) {
      this.#code = code;
      this.refresh();
    }

    get history(): SavedRun | string | undefined {
      return this.#history;
    }

    set history(history: SavedRun | string | undefined) {
      this.#history = history;
      this.refresh();
    }

    connectedCallback(): void {
      for (const part of [this, this.block ?? this]) this.#nearness.observe(part);
    }

    disconnectedCallback(): void {
      this.#nearness.disconnect();
    }

    attributeChangedCallback(): void {
      this.refresh();
    }

    refresh(): void {
      if (!this.#isNear) return;
      const show = (): void => void this.#show();
      // Its code may be half parsed. Otherwise, several changes make one card.
      if (document.readyState === "loading") addEventListener("DOMContentLoaded", show);
      else queueMicrotask(show);
    }

    /** Every site switches its theme in its own way, but light text always means a dark page. */
    #followTheme(): void {
      const colour = getComputedStyle(this.#probe).outlineColor;
      const [red, green, blue] = colour.match(/[\d.]+(e-\d+)?/g)?.map(Number) ?? [];
      const scheme = 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 ? "dark" : "light";
      this.#card?.style.setProperty("color-scheme", `var(--dagling-color-scheme, ${scheme})`);
    }

    #read(): Content {
      const pre = this.block ?? this.querySelector("pre");
      if (pre) assertNotRenderedAsMarkdown(pre);
      const block = pre ? blockIn(pre, this.block === undefined) : undefined;
      const attributes = withAttributes(block?.attributes, this.attributes);
      const history = this.#history ?? undefined;
      if (typeof history === "string") attributes.history = history;
      return {
        code: this.#code ?? block?.code,
        saved: typeof history === "string" ? undefined : history,
        attributes,
        settings: readSettings(attributes),
        folder: folder?.href ?? document.baseURI,
      };
    }

    async #show(): Promise<void> {
      let shown: Shown | undefined;
      try {
        const content = this.#read();
        const { code, settings, saved } = content;
        const key = JSON.stringify([code, settings]);
        if (key === this.#shown?.key && saved === this.#shown.saved) return;
        shown = this.#shown = { key, saved };
        const viewer = await load().catch((error) => {
          throw new Error(`its viewer did not load (${messageOf(error)})`);
        });
        const card = await viewer.makeCard(content);
        if (shown === this.#shown) this.#swap(card, "");
      } catch (error) {
        if (shown && shown !== this.#shown) return;
        this.#shown = undefined;
        this.#swap(undefined, `This example cannot run here: ${messageOf(error)}.`);
      }
    }

    #swap(card: HTMLElement | undefined, why: string): void {
      this.#card?.remove();
      this.#card = card;
      if (card) this.#root.append(card);
      this.#fallback.inert = card !== undefined;
      Object.assign(this.#why, { textContent: why, hidden: !why });
      this.onLive?.(card !== undefined);
      this.#followTheme();
    }
  };
}
