import { html, LitElement, nothing, type TemplateResult } from "lit";
import type { JobPlan, Panel } from "../../js/marks.js";
import "../panels/source.js";
import type { SourceElement } from "../panels/source.js";
import { changeStyles } from "../runs/changes.js";
import { shorten } from "../ui/format.js";
import { type IconName, icon } from "../ui/icons.js";
import { keepFocus } from "../ui/keep-focus.js";
import { messageOf } from "../ui/message.js";
import { theme } from "../ui/theme.js";
import { cardStyles } from "./card-styles.js";
import type { Content } from "./element.js";
import { highlight, type Line, listing, listingStyles } from "./listing.js";
import type { Stage } from "./stage.js";

export interface Example extends Content, JobPlan {
  code: string;
  /** Where the code came from, unless it was in the page. */
  url: string | undefined;
  isSaved: boolean;
}

const USUAL_PANELS: readonly Panel[] = ["code", "graph", "timeline", "output"];
const NO_MARKS = { marked: [], error: undefined, errorLine: undefined };
const COPIED_MS = 1500;

/** An embed's code, buttons and picture. What a run needs is in `Stage`, which loads with the first. */
export class CardElement extends LitElement {
  static override styles = [theme, listingStyles, changeStyles, cardStyles];

  /** Set once, before it is shown. */
  declare example: Example;
  #draft: string | undefined;
  #lines: Line[] | undefined;
  #stage: Stage | undefined;
  /** Stands for the run that is waiting for the stage's code. */
  #starting: symbol | undefined;
  #problem: string | undefined;
  #copied = false;
  readonly #visibility = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    this.#visibility.disconnect();
    // Only what the author wrote runs unasked.
    if (!this.#stage && this.#code === this.example.code) void this.#run();
  });

  constructor() {
    super();
    keepFocus(this, ".run");
  }

  get #code(): string {
    return this.#draft ?? this.example.code;
  }

  get #isEditable(): boolean {
    const { settings, isSaved } = this.example;
    return !settings.readonly && !isSaved && this.#shows("code");
  }

  #shows(panel: Panel): boolean {
    return (this.example.settings.panels ?? USUAL_PANELS).includes(panel);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.example.settings.autoplay) this.#visibility.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#visibility.disconnect();
    // One that is only being moved is back by then.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#stage?.close();
      this.#stage = this.#starting = undefined;
      this.requestUpdate();
    });
  }

  async #run(): Promise<void> {
    const starting = Symbol();
    this.#starting = starting;
    this.#problem = undefined;
    this.requestUpdate();
    try {
      const [{ Stage }] = await Promise.all([
        import("./stage.js"),
        import("./engine.js").then(({ prefetch }) => prefetch(this.example)),
      ]);
      if (this.#starting !== starting) return;
      this.#stage ??= new Stage(this, this.example, (panel) => this.#shows(panel));
      void this.#stage.start(this.#code);
    } catch (error) {
      this.#problem = `The engine did not load (${messageOf(error)}). Reload the page to try again.`;
    }
    this.#starting = undefined;
    this.requestUpdate();
  }

  #stop(): void {
    this.#starting = undefined;
    this.#stage?.stop();
    this.requestUpdate();
  }

  #edit(code: string): void {
    this.#draft = code;
    this.requestUpdate();
  }

  #wake(offset: number): void {
    if (this.#draft === undefined) this.#edit(this.#code);
    void this.renderRoot.querySelector<SourceElement>("dagling-source")?.wake(offset);
  }

  async #copy(): Promise<void> {
    const tell = (copied: boolean): void => {
      this.#copied = copied;
      this.requestUpdate();
    };
    await navigator.clipboard.writeText(this.#code).then(
      () => tell(true),
      () => {},
    );
    setTimeout(tell, COPIED_MS, false);
  }

  override render(): TemplateResult {
    const { example } = this;
    const { settings, isSaved, folder } = example;
    const stage = this.#stage;
    const problem = this.#problem ?? stage?.problem;
    const marks = stage?.marks(this.#code) ?? NO_MARKS;
    const edits = stage?.describeEdits(this.#code);
    const title = settings.label ?? (isSaved ? "A saved run" : example.file);
    const showsCode =
      example.code !== "" && (this.#shows("code") || Boolean(problem ?? marks.error));
    this.#lines ??= highlight(example.code, example.language);
    const pick = (line: number, offset: number): void => {
      stage?.selectLine(line, this.#code);
      if (this.#isEditable) this.#wake(offset);
    };
    return html`
      <div class="room"><div class="card ${this.#isEditable ? "editable" : ""}" role="group" aria-label=${title}>
        <dagling-source class=${showsCode ? "" : "bare"} .work=${example} .caption=${title} .code=${this.#code} .resting=${this.#draft === undefined}
          .marked=${marks.marked} .error=${marks.error} .errorLine=${marks.errorLine} .edits=${edits}
          @dagling-edit=${({ detail }: CustomEvent<string>) => this.#edit(detail)}
          @dagling-line=${({ detail }: CustomEvent<number>) => stage?.selectLine(detail, this.#code)}
          @dagling-run=${this.#run}>
          ${showsCode ? this.#tools() : nothing}
          ${this.#runButton()}
          ${showsCode && this.#draft === undefined ? listing(this.#lines, marks, pick) : nothing}
        </dagling-source>
        ${problem ? html`<p class="problem" role="alert">${shorten(problem, 2000)}</p>` : nothing}
        ${
          settings.picture && !stage?.hasHistory
            ? html`<div class="picture"><img src=${new URL(settings.picture, folder).href} alt=${settings.alt ?? "A picture of the run"} /></div>`
            : nothing
        }
        ${stage?.render(edits)}
      </div></div>`;
  }

  #tools(): TemplateResult {
    const tool = (label: string, name: IconName, act: () => void): TemplateResult =>
      html`<button class="tool" title=${label} @click=${act}>${icon(name)}<span>${label}</span></button>`;
    const { code } = this.example;
    const change =
      this.#code === code
        ? tool("Edit", "pencil", () => this.#wake(0))
        : tool("Reset", "replay", () => this.#edit(code));
    const copy = tool(
      this.#copied ? "Copied" : "Copy",
      this.#copied ? "check" : "copy",
      this.#copy,
    );
    // A page on plain http has no clipboard.
    return html`${this.#isEditable ? change : nothing}${navigator.clipboard ? copy : nothing}`;
  }

  /** One button, so that it keeps the focus. */
  #runButton(): TemplateResult {
    const busy = this.#starting !== undefined || this.#stage?.busy;
    const label = busy ? "Stop" : this.example.isSaved ? "Watch" : "Run";
    const handleClick = ({ detail: clickCount }: MouseEvent): void => {
      // The first click toggles the button, so the second of a double click would undo it.
      if (clickCount > 1) return;
      if (busy) this.#stop();
      else void this.#run();
    };
    return html`<button class="control primary run" @click=${handleClick}>${icon(busy ? "stop" : "play")}${label}</button>`;
  }
}
