import type { Profile } from "../api";
import { lineNow } from "../editor/lines";
import { showInMargin } from "../editor/marks";

function percent(part: number, whole: number): string {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** Puts each line's shares in the margin. Gives what there is to say of the time that has no line there. */
export function showProfile({ lines, workOfTokens, size }: Profile): string[] {
  const workOf = (some: Profile["lines"]) => some.reduce((sum, { work }) => sum + work, 0);
  const allWork = workOf(lines) + workOfTokens;
  const own = lines.filter(({ file }) => !file);
  const sharesOf = (line: (typeof own)[number]) => `${percent(line.work, allWork).padStart(6)} time ${percent(line.size, size).padStart(6)} size `;
  showInMargin(new Map(own.map((line) => [lineNow(line.line), sharesOf(line)])));
  const rest: [number, string][] = [[workOf(lines) - workOf(own), "other files"], [workOfTokens, "lines that are interpreted"]];
  return rest.filter(([work]) => work > 0).map(([work, where]) => `${percent(work, allWork)} of the time in ${where}`);
}
