import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import type { Problem } from "../api";
import { view } from "./view";

/** The compiler counts bytes of UTF-8, and the editor units of UTF-16. */
function unitsIn(text: string, bytes: number): number {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text).subarray(0, bytes)).length;
}

function diagnosticOf({ line, column, length, message, isWarning }: Problem): Diagnostic {
  const { doc } = view.state;
  const { from, text } = doc.line(Math.min(line, doc.lines));
  // The compiler does not count a byte-order mark.
  const skipped = from === 0 && text.startsWith("\uFEFF") ? 1 : 0;
  const positionOf = (bytes: number) => from + skipped + unitsIn(text.slice(skipped), bytes);
  const start = Math.max(column - 1, 0);
  return { from: positionOf(start), to: positionOf(column ? start + length : Infinity), severity: isWarning ? "warning" : "error", message };
}

export function underline(problems: Problem[]): void {
  view.dispatch(setDiagnostics(view.state, problems.map(diagnosticOf)));
}
