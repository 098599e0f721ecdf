// The Size tab: what takes the room.
import type { Build } from "./api";
import { byId, element, formatCount, table } from "./dom";
import { showInMargin } from "./editor/marks";
import { inWordsOfPage } from "./options";
import { currentTarget } from "./work";

export function tableOfParts(build: Build, most = Infinity): HTMLElement {
  return table([currentTarget().unit, "part"], build.parts.slice(0, most).map(([owner, size]) => [size, owner]));
}

function sectionsOf(build: Build): HTMLElement[] {
  const mostLines = 500;
  const where = ({ file, line }: { file: string; line: number }) => (file ? `${file}:${line}` : String(line || ""));
  const sections = [element("h2", "", "Parts"), tableOfParts(build)];
  if (build.notes.length) sections.push(element("h2", "", "Notes"), table(["line", "note"], build.notes.map((note) => [where(note), inWordsOfPage(note.text)])));
  const costs = build.costs.slice(0, mostLines).map((line) => [line.cost, where(line), line.source.slice(0, 200)]);
  if (costs.length) sections.push(element("h2", "", "The largest lines"), table([currentTarget().unit, "line", "source"], costs));
  if (build.leavesOutPrints) sections.push(element("p", "faint", "The game's prints run here, but are not in the cartridge."));
  return sections;
}

/** A program that is too large also gets the cost of each line in the margin. */
export function showCosts(build: Build | undefined): void {
  byId("costs").replaceChildren(...(build ? sectionsOf(build) : [element("p", "faint", "The program has errors.")]));
  const costs = build && !build.fits ? build.costs.filter(({ file }) => !file) : [];
  showInMargin(new Map(costs.map(({ line, cost }) => [line, `${formatCount(cost).padStart(7)} ${currentTarget().unit} `])));
}
