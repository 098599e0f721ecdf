// Keeps the editor and the work the same.
import { indentLess, indentMore } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, type ViewUpdate } from "@codemirror/view";
import { basicSetup } from "codemirror";
import { onChange, update, work } from "../work";
import { breakpointLines, breakpoints } from "./breakpoints";
import { languageOf } from "./languages";
import { pinnedLines } from "./lines";
import { marks } from "./marks";
import { view } from "./view";

/** After Escape, the editor lets Tab move the focus. */
const indenting: Extension = [indentUnit.of("    "), keymap.of([{ key: "Tab", run: indentMore, shift: indentLess }])];
/** The machine counts lines by line feeds alone. */
const listing: Extension = [EditorState.readOnly.of(true), EditorState.lineSeparator.of("\n")];

function noteChanges({ docChanged, startState, state }: ViewUpdate): void {
  const lines = state.field(breakpointLines);
  if (docChanged) update("text", { file: { ...work.file, text: state.doc.toString() }, breakpoints: lines });
  else if (lines !== startState.field(breakpointLines)) update("other", { breakpoints: lines });
}

export function setUpEditor(onCursorMove: () => void): void {
  const listener = EditorView.updateListener.of((viewUpdate) => {
    noteChanges(viewUpdate);
    if (viewUpdate.docChanged || viewUpdate.selectionSet) onCursorMove();
  });
  onChange((change) => {
    if (change !== "replaced") return;
    const { name, text, bytes } = work.file;
    const label = EditorView.contentAttributes.of({ "aria-label": "Source. Tab indents; press Escape and then Tab to leave." });
    const extensions = [breakpoints(work.breakpoints), basicSetup, marks, pinnedLines, languageOf(name), bytes === undefined ? indenting : listing, label, listener];
    view.setState(EditorState.create({ doc: text, extensions }));
    onCursorMove();
  });
}
