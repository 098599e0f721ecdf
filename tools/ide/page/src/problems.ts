// The list under the editor.
import type { Build, Place, Problem } from "./api";
import { byId, element, formatCount } from "./dom";
import { underline } from "./editor/underlines";
import { inWordsOfPage } from "./options";
import { tableOfParts } from "./size";
import { currentTarget } from "./work";

/** Such as `Line 3: `. */
export function prefixOf({ file, line }: Place): string {
  if (!line) return "";
  return file ? `${file}, line ${line}: ` : `Line ${line}: `;
}

function itemOf(problem: Problem): HTMLElement {
  return element("li", problem.isWarning ? "warning" : "", prefixOf(problem), problem.isWarning ? "Warning: " : "", problem.message);
}

function tooLarge(build: Build): HTMLElement {
  const partsShown = 6;
  const { name, unit } = currentTarget();
  const sizes = `It takes ${formatCount(build.size)} ${unit}, and the limit is ${formatCount(build.limit)}.`;
  return element("li", "", `The program is too large for ${name}. ${sizes} The Size tab has more.`, tableOfParts(build, partsShown));
}

export function showProblems(problems: Problem[], build: Build | undefined): void {
  const worded = problems.map((problem) => ({ ...problem, message: inWordsOfPage(problem.message + (problem.advice && `; ${problem.advice}`)) }));
  underline(worded.filter(({ file, line }) => !file && line));
  byId("problems").replaceChildren(...(build && !build.canRun ? [tooLarge(build)] : []), ...worded.map(itemOf));
}
