// CodeMirror, set up for the lab. It is a chunk of its own, which the page does not wait for.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Language } from "../sandbox/protocol.js";
import { hangOf } from "./hang.js";

const SYNTAX: Record<Language, () => Extension> = {
  python: () => [python(), indentUnit.of("    ")],
  javascript,
  json,
};

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--dl-accent)" },
  { tag: [tags.string, tags.regexp], color: "var(--dl-succeeded)" },
  { tag: tags.number, color: "var(--dl-killed)" },
  { tag: tags.function(tags.propertyName), color: "var(--dl-running)" },
  { tag: tags.comment, color: "var(--dl-muted)" },
]);

const tint = (colour: string): string => `color-mix(in srgb, var(${colour}) 9%, transparent)`;

const look = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--dl-code-size, 12px)" },
  "&.cm-focused": { outline: "2px solid var(--dl-accent)", outlineOffset: "-2px" },
  ".cm-scroller": { fontFamily: "var(--dl-mono)", lineHeight: "1.5" },
  ".cm-content": {
    padding: "var(--dl-code-padding, 4px 0)",
    caretColor: "var(--dl-text)",
    outline: "none",
  },
  ".cm-gutters": {
    minWidth: "32px",
    justifyContent: "end",
    border: "0",
    background: "none",
    color: "var(--dl-muted)",
  },
  ".marked": { background: tint("--dl-accent"), boxShadow: "inset 3px 0 var(--dl-accent)" },
  ".mistake": {
    background: tint("--dl-failed"),
    textDecoration: "underline wavy var(--dl-failed) 1px",
  },
});

const setMarks = StateEffect.define<DecorationSet>();
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) =>
    effects.find((effect) => effect.is(setMarks))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

const hangingIndent = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = [];
  for (let number = 1; number <= doc.lines; number++) {
    const { from, text } = doc.line(number);
    const hang = hangOf(text);
    const style = `padding-left: calc(${hang}ch + 6px); text-indent: -${hang}ch`;
    lines.push(Decoration.line({ attributes: { style } }).range(from));
  }
  return Decoration.set(lines);
});

/** Someone who tabs in can tab on. Once they click or type, Tab indents, and Escape frees it. */
const tabPassesThrough = EditorView.domEventObservers({
  focus: (_, view) => view.setTabFocusMode(Number.MAX_SAFE_INTEGER),
  click: (_, view) => view.setTabFocusMode(false),
});

/** Left to itself, Chromium joins the lines with an inline style, which a strict policy reports. */
const typingOverLines = EditorView.domEventHandlers({
  beforeinput({ inputType, data: text }, view) {
    const { state } = view;
    const { from, to } = state.selection.main;
    if (inputType !== "insertText" || !text || to <= state.doc.lineAt(from).to) return false;
    const typed = () => state.update(state.replaceSelection(text), { userEvent: "input.type" });
    const handlers = state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, text, typed))) view.dispatch(typed());
    return true;
  },
});

export interface EditorListener {
  edit(code: string): void;
  line(line: number): void;
  run(): void;
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  #replacing = false;

  constructor(parent: HTMLElement, listener: EditorListener) {
    this.#view = new EditorView({ parent });
    const run = (): boolean => {
      listener.run();
      return true;
    };
    this.#extensions = [
      [lineNumbers(), history(), indentOnInput(), bracketMatching(), closeBrackets()],
      [
        syntaxHighlighting(colours),
        look,
        marks,
        tabPassesThrough,
        typingOverLines,
        EditorView.lineWrapping,
        hangingIndent,
      ],
      keymap.of([
        { key: "Mod-Enter", run },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        indentWithTab,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Code", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !this.#replacing) listener.edit(state.doc.toString());
        else if (transactions.some((transaction) => transaction.isUserEvent("select")))
          listener.line(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
  }

  /** Starts afresh, so that Undo cannot bring one job's code into another. */
  open(doc: string, language: Language | undefined): void {
    const syntax = language ? SYNTAX[language]() : EditorState.readOnly.of(true);
    this.#view.setState(EditorState.create({ doc, extensions: [this.#extensions, syntax] }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  replace(code: string): void {
    const { doc } = this.#view.state;
    if (doc.toString() === code) return;
    this.#replacing = true;
    this.#view.dispatch({ changes: { from: 0, to: doc.length, insert: code } });
    this.#replacing = false;
  }

  mark(stageLines: readonly number[], errorLine: number | undefined): void {
    const { doc } = this.#view.state;
    const decorate = (lines: readonly number[], name: string) =>
      [...new Set(lines)]
        .filter((line) => line >= 1 && line <= doc.lines)
        .map((line) => Decoration.line({ class: name }).range(doc.line(line).from));
    const mistakes = decorate(errorLine ? [errorLine] : [], "mistake");
    const ranges = [...decorate(stageLines, "marked"), ...mistakes];
    this.#view.dispatch({ effects: setMarks.of(Decoration.set(ranges, true)) });
    if (ranges.length > 0 && (mistakes.length > 0 || !this.#view.hasFocus))
      this.#reveal((mistakes[0] ?? ranges[0]).from);
  }

  /** Within the editor alone: on a phone, the page itself must not jump. */
  #reveal(position: number): void {
    const { scrollDOM: scroller } = this.#view;
    const { top, bottom } = this.#view.lineBlockAt(position);
    if (top < scroller.scrollTop || bottom > scroller.scrollTop + scroller.clientHeight * 0.7)
      scroller.scrollTop = top - scroller.clientHeight / 4;
  }

  goTo(line: number): void {
    const { doc } = this.#view.state;
    this.focusAt(doc.line(Math.min(line, doc.lines)).to);
  }

  focusAt(anchor: number): void {
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.#view.focus();
  }
}
