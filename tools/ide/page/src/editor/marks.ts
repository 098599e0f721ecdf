// Lines that stand out, and figures in the margin.
import { RangeSet, StateEffect, StateField, type EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, gutter, type DecorationSet } from "@codemirror/view";
import { followLine } from "./lines";
import { Label, view } from "./view";

const classes = { paused: "here", pointed: "here", failed: "failed" };
type Reason = keyof typeof classes;

const mark = StateEffect.define<[Reason, number]>();
const fillMargin = StateEffect.define<Map<number, string>>();

function highlights(state: EditorState): DecorationSet {
  const lines = [...state.field(markedLines)].filter(([, line]) => line > 0);
  return Decoration.set(lines.map(([reason, line]) => Decoration.line({ class: classes[reason] }).range(state.doc.line(line).from)), true);
}

const markedLines = StateField.define<Map<Reason, number>>({
  create: () => new Map(),
  update(lines, transaction) {
    if (transaction.docChanged) lines = new Map([...lines].map(([reason, line]) => [reason, followLine(line, transaction)]));
    for (const effect of transaction.effects) if (effect.is(mark)) lines = new Map([...lines, effect.value]);
    return lines;
  },
});

const margin = StateField.define<RangeSet<Label>>({
  create: () => RangeSet.empty,
  update(labels, transaction) {
    const { newDoc } = transaction;
    const texts = transaction.effects.find((effect) => effect.is(fillMargin))?.value as Map<number, string> | undefined;
    if (!texts) return transaction.docChanged ? RangeSet.empty : labels;
    const known = [...texts].filter(([line]) => line >= 1 && line <= newDoc.lines);
    return RangeSet.of(known.map(([line, text]) => new Label(text).range(newDoc.line(line).from)), true);
  },
});

export const marks: Extension = [
  markedLines,
  EditorView.decorations.compute([markedLines, "doc"], highlights),
  margin,
  gutter({ class: "shares", markers: ({ state }) => state.field(margin) }),
];

/** Each reason marks at most one line. 0 is none. */
export function markLine(reason: Reason, line: number): void {
  const known = line <= view.state.doc.lines ? line : 0;
  const scroll = known ? [EditorView.scrollIntoView(view.state.doc.line(known).from, { yMargin: 40 })] : [];
  view.dispatch({ effects: [mark.of([reason, known]), ...scroll] });
}

/** Until the next edit. */
export function showInMargin(texts: Map<number, string>): void {
  view.dispatch({ effects: fillMargin.of(texts) });
}
