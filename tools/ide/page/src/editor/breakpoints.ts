import { RangeSet, StateEffect, StateField, type EditorState, type Extension } from "@codemirror/state";
import { gutter, keymap, type EditorView } from "@codemirror/view";
import { followLine } from "./lines";
import { Label } from "./view";

const toggle = StateEffect.define<number>();

export const breakpointLines = StateField.define<number[]>({
  create: () => [],
  update(lines, transaction) {
    if (transaction.docChanged) lines = [...new Set(lines.map((line) => followLine(line, transaction)))].filter((line) => line > 0);
    for (const effect of transaction.effects)
      if (effect.is(toggle)) lines = lines.includes(effect.value) ? lines.filter((line) => line !== effect.value) : [...lines, effect.value];
    return lines;
  },
});

function toggleAt(view: EditorView, position: number): boolean {
  view.dispatch({ effects: toggle.of(view.state.doc.lineAt(position).number) });
  return true;
}

function dots(state: EditorState): RangeSet<Label> {
  return RangeSet.of(state.field(breakpointLines).map((line) => new Label("●").range(state.doc.line(line).from)), true);
}

export function breakpoints(lines: number[]): Extension {
  return [
    breakpointLines.init(({ doc }) => lines.filter((line) => line >= 1 && line <= doc.lines)),
    gutter({
      class: "breakpoints",
      renderEmptyElements: true,
      markers: (view) => dots(view.state),
      domEventHandlers: { mousedown: (view, line) => toggleAt(view, line.from) },
    }),
    keymap.of([{ key: "F9", run: (view) => toggleAt(view, view.state.selection.main.head) }]),
  ];
}
