import { python } from "@codemirror/lang-python";
import { HighlightStyle, StreamLanguage, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { Problem, Source } from "./api";
import { byId, element } from "./dom";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--keyword)" },
  { tag: tags.string, color: "var(--text)" },
  { tag: tags.number, color: "var(--number)" },
  { tag: tags.comment, color: "var(--faint)" },
  { tag: [tags.function(tags.variableName), tags.labelName], color: "var(--accent)" },
]);

const assemblyWords: [RegExp, string][] = [[/^(;|#(?!define|alloc|array)).*/, "comment"], [/^"[^"]*"/, "string"], [/^[@!]\S+|^\w+:/, "labelName"], [/^-?\d+\b/, "number"], [/^\S+/, "variableName"]];
const assembly = StreamLanguage.define({ token: (stream) => (stream.eatSpace() ? null : (assemblyWords.find(([form]) => stream.match(form))?.[1] ?? null)) });

class Label extends GutterMarker {
  constructor(readonly text: string) {
    super();
  }
  toDOM() {
    return document.createTextNode(this.text);
  }
}

const toggle = StateEffect.define<number>();
const breakpointField = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(points, change) {
    points = points.map(change.changes);
    for (const { value } of change.effects.filter((effect) => effect.is(toggle))) {
      const others = points.update({ filter: (from) => change.newDoc.lineAt(from).from !== value });
      points = others.size < points.size ? others : points.update({ add: [new Label("●").range(value)] });
    }
    return points;
  },
});

const shares = new Compartment();
const currentLine = new Compartment();
export const view = new EditorView({ parent: byId("editor") });

export function openInEditor(source: Source, listeners: { edited: () => void; moved: () => void }): void {
  const breakpointGutter = gutter({
    class: "breakpoints",
    renderEmptyElements: true,
    markers: (shown) => shown.state.field(breakpointField),
    domEventHandlers: { mousedown: (shown, line) => (shown.dispatch({ effects: toggle.of(line.from) }), true) },
  });
  view.setState(EditorState.create({
    doc: source.text,
    extensions: [
      breakpointField, breakpointGutter, basicSetup, shares.of([]), currentLine.of([]), indentUnit.of("    "), syntaxHighlighting(colours),
      /\.(cs4|click4|nzasm)$/i.test(source.name) ? assembly : python(),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) listeners.edited();
        if (update.docChanged || update.selectionSet) listeners.moved();
      }),
    ],
  }));
}

export function breakpoints(): number[] {
  const lines = [];
  for (const point = view.state.field(breakpointField).iter(); point.value; point.next()) lines.push(view.state.doc.lineAt(point.from).number);
  return lines;
}

export function showProblems(problems: Problem[]): void {
  const { doc } = view.state;
  view.dispatch(setDiagnostics(view.state, problems.filter(({ line }) => line > 0).map(({ line, column, length, message, isWarning }) => {
    const { from, to } = doc.line(Math.min(line, doc.lines));
    return { from: Math.min(from + column - 1, to), to: Math.min(from + column - 1 + length, to), severity: isWarning ? "warning" : "error", message };
  })));
  byId("problems").replaceChildren(...problems.map(({ line, message, isWarning }) => element("li", "", `${line ? `Line ${line}: ` : ""}${isWarning ? "Warning: " : ""}${message}`)));
}

export function showShares(texts: Map<number, string>): void {
  const lineMarker = (shown: EditorView, { from }: { from: number }) => new Label(texts.get(shown.state.doc.lineAt(from).number) ?? "");
  view.dispatch({ effects: shares.reconfigure(texts.size ? gutter({ class: "shares", lineMarker }) : []) });
}

/** 0 for none. */
export function highlightLine(line: number): void {
  if (!line || line > view.state.doc.lines) return view.dispatch({ effects: currentLine.reconfigure([]) });
  const { from } = view.state.doc.line(line);
  const marked = EditorView.decorations.of(Decoration.set(Decoration.line({ class: "here" }).range(from)));
  view.dispatch({ effects: [currentLine.reconfigure(marked), EditorView.scrollIntoView(from)] });
}
