import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import type { Problem } from "../api";
import { view } from "./view";

/** The compiler counts code points, and the editor units of UTF-16. */
function unitsIn(text: string, codePoints: number): number {
  return [...text].slice(0, codePoints).join("").length;
}

function diagnosticOf({ line, column, length, message, isWarning }: Problem): Diagnostic {
  const { doc } = view.state;
  const { from, text } = doc.line(Math.min(line, doc.lines));
  // The compiler does not count a byte-order mark.
  const skipped = from === 0 && text.startsWith("\uFEFF") ? 1 : 0;
  const positionOf = (codePoints: number) => from + skipped + unitsIn(text.slice(skipped), codePoints);
  const start = Math.max(column - 1, 0);
  return { from: positionOf(start), to: positionOf(column ? start + length : Infinity), severity: isWarning ? "warning" : "error", message };
}

export function underline(problems: Problem[]): void {
  view.dispatch(setDiagnostics(view.state, problems.map(diagnosticOf)));
}
