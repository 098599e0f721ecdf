// What a paused program holds: its calls and variables, or its registers and memory.
import { fromBase64, type Build, type Frame, type MachineView, type Named, type RunState } from "../api";
import { instructionAt } from "../cartridge";
import { button, byId, element, formatCount } from "../dom";
import { lineNow } from "../editor/lines";
import { markLine } from "../editor/marks";
import { currentTarget } from "../work";

const innermostShown = 50;
const cellsInRow = 16;
const whitespaceLetters: Record<string, string> = { " ": "S", "\t": "T", "\n": "L" };

function variables(named: Named): HTMLElement {
  return element("div", "", ...named.map(([name, value]) => element("span", "variable", `${name} = ${value}`)));
}

function placeOf({ file, line }: Frame): string {
  if (file) return `${file}, line ${line}`;
  return lineNow(line) ? `line ${lineNow(line)}` : "a line that was deleted";
}

/** The editor cannot show a line of another file, so that is quoted. */
function rowOf(frame: Frame): HTMLElement {
  const showLine = () => markLine("pointed", frame.file ? 0 : lineNow(frame.line));
  const heading = button("", showLine, `${frame.function}, ${placeOf(frame)}`);
  heading.onblur = () => markLine("pointed", 0);
  const quote = frame.file || !lineNow(frame.line) ? [element("span", "faint", frame.source)] : [];
  return element("div", "frame", heading, ...quote, variables(frame.variables));
}

function showStack(stack: Frame[]): void {
  const skipped = stack.length - innermostShown - 1;
  const rows = skipped > 0
    ? [...stack.slice(0, innermostShown).map(rowOf), element("div", "faint", `… ${formatCount(skipped)} more calls`), ...stack.slice(-1).map(rowOf)]
    : stack.map(rowOf);
  byId("stack").replaceChildren(...rows);
}

/** The next instruction, among its neighbours if the program is text. */
function codeAt(build: Build, address: number): (HTMLElement | string)[] {
  const around = 24;
  if (currentTarget().hasScreen) return [element("span", "focus", (address < build.limit && !build.leavesOutPrints && build.fits && instructionAt(build, address)) || "…")];
  const bytes = fromBase64(build.bytes);
  const isWhitespace = currentTarget().extensions.includes(".ws");
  const visible = (character: string) => (isWhitespace ? (whitespaceLetters[character] ?? " ") : character.replace(/\s/, " "));
  const part = (from: number, to: number) => [...String.fromCharCode(...bytes.subarray(Math.max(from, 0), to))].map(visible).join("");
  return [part(address - around, address), element("span", "focus", part(address, address + 1)), part(address + 1, address + around)];
}

function showMachine({ address, registers, cells, firstCell, focus }: MachineView, build: Build): void {
  byId("code").replaceChildren(...codeAt(build, address));
  byId("registers").replaceChildren(variables([["pc", String(address)], ...registers]));
  byId("cells").replaceChildren(...cells.flatMap((value, index) => [
    ...(index % cellsInRow ? [] : [element("span", "faint", String(firstCell + index))]),
    element("span", firstCell + index === focus ? "focus" : "", String(value)),
  ]));
}

export function hideInspector(): void {
  byId("inspector").hidden = true;
}

export function inspect({ stack, machine }: RunState, build: Build): void {
  byId("inspector").hidden = !stack && !machine;
  byId("insides").hidden = !machine;
  showStack(stack ?? []);
  if (machine) showMachine(machine, build);
}

/** The innermost line of the text in the editor, as it was when the run began. */
export function lineOfPause({ stack, machine }: RunState): number {
  return machine?.line ?? stack?.find(({ file }) => !file)?.line ?? 0;
}
