// Follows lines through edits. A run knows only the text that it began with.
import { StateEffect, StateField, type Transaction } from "@codemirror/state";
import { view } from "./view";

/** Where an edit has put the line, or 0 if it has deleted it. */
export function followLine(number: number, { startState, changes, newDoc }: Transaction): number {
  if (number < 1 || number > startState.doc.lines) return 0;
  const line = startState.doc.line(number);
  const start = line.to - line.text.trimStart().length;
  let isDeleted = false;
  changes.iterChangedRanges((from, to) => {
    isDeleted ||= from <= start && to >= line.to && (from < line.from || to > line.to);
  });
  return isDeleted ? 0 : newDoc.lineAt(changes.mapPos(start, 1)).number;
}

const pin = StateEffect.define();

/** For each line that there was at the last `pinLines`, its number now. */
export const pinnedLines = StateField.define<number[]>({
  create: () => [],
  update(lines, transaction) {
    if (transaction.effects.some((effect) => effect.is(pin))) return Array.from({ length: transaction.newDoc.lines }, (_, index) => index + 1);
    return transaction.docChanged ? lines.map((line) => followLine(line, transaction)) : lines;
  },
});

export function pinLines(): void {
  view.dispatch({ effects: pin.of(null) });
}

/** Both give 0 for a line that the other text lacks. */
export function lineNow(pinned: number): number {
  return view.state.field(pinnedLines)[pinned - 1] ?? 0;
}

export function lineWhenPinned(now: number): number {
  return view.state.field(pinnedLines).indexOf(now) + 1;
}
