// The Sprite tab. A stroke goes into the source when it ends, as one edit, so one Undo takes it back.
import { isolateHistory, redo, undo } from "@codemirror/commands";
import { button, byId, onPress } from "../dom";
import { view } from "../editor/view";
import { cellUnder, movedByKey, paint, palette, pen, within, type Point } from "../pixels";
import { spriteAt, type Sprite } from "./literal";

const scale = 24;
const largestSide = 64;
const canvas = byId<HTMLCanvasElement>("drawing");

let sprite: Sprite | undefined;
let colour = 15;
/** Where the pointer last was, or where the keys have moved to. */
let brush: Point = { x: 0, y: 0 };
/** The pixels of the stroke that is being drawn. */
let stroke: Set<number> | undefined;

function colourOf(digit: string): number {
  return parseInt(digit, 16) || 0;
}

function draw(): void {
  if (!sprite) return;
  paint(canvas, sprite.pixels.map(({ value }, index) => (stroke?.has(index) ? colour : colourOf(value))), scale);
  if (!canvas.matches(":focus-visible")) return;
  Object.assign(pen(canvas), { strokeStyle: "#888", lineWidth: 3 }).strokeRect(brush.x * scale + 2, brush.y * scale + 2, scale - 4, scale - 4);
}

export function showSpriteAtCursor(): void {
  sprite = spriteAt(view.state, view.state.selection.main.head);
  if (sprite && Math.max(sprite.width, sprite.height) > largestSide) sprite = undefined;
  byId("easel").hidden = !sprite;
  byId("hint").hidden = sprite !== undefined;
  if (!sprite) return;
  Object.assign(canvas, { width: sprite.width * scale, height: sprite.height * scale });
  brush = within(brush, sprite);
  draw();
}

/** A quick pointer skips cells, so the stroke takes all that lie on the way. */
function strokeTo(end: Point): void {
  if (!sprite || !stroke) return;
  const steps = Math.max(Math.abs(end.x - brush.x), Math.abs(end.y - brush.y), 1);
  for (let step = 0; step <= steps; ++step) {
    const x = Math.round(brush.x + ((end.x - brush.x) * step) / steps);
    const y = Math.round(brush.y + ((end.y - brush.y) * step) / steps);
    if (x >= 0 && x < sprite.width && y >= 0 && y < sprite.height) stroke.add(y * sprite.width + x);
  }
  brush = end;
  draw();
}

function beginStroke(start: Point): void {
  stroke = new Set();
  brush = start;
  strokeTo(start);
}

function endStroke(): void {
  const changed = sprite?.pixels.filter(({ value }, index) => stroke?.has(index) && colourOf(value) !== colour) ?? [];
  stroke = undefined;
  const insert = colour ? colour.toString(16) : ".";
  if (changed.length) view.dispatch({ changes: changed.map(({ from, to }) => ({ from, to, insert })), annotations: isolateHistory.of("full") });
}

function onKey(event: KeyboardEvent): void {
  if (!sprite) return;
  brush = movedByKey(brush, sprite, event) ?? brush;
  if (event.key === " " || event.key === "Enter") {
    event.preventDefault();
    beginStroke(brush);
    endStroke();
  }
  draw();
}

function undoOrRedo(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo)(view);
}

function chooseColour(chosen: number): void {
  colour = chosen;
  [...byId("colours").children].forEach((swatch, index) => swatch.setAttribute("aria-pressed", String(index === colour)));
}

export function setUpPainter(): void {
  palette.forEach((background, index) => {
    const swatch = Object.assign(button("", () => chooseColour(index)), { title: `Colour ${index}` });
    swatch.style.background = background;
    byId("colours").append(swatch);
  });
  chooseColour(colour);
  canvas.onpointerdown = (event) => {
    if (!sprite || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    beginStroke(cellUnder(canvas, sprite, event));
  };
  canvas.onpointermove = (event) => sprite && strokeTo(cellUnder(canvas, sprite, event));
  canvas.onpointerup = canvas.onpointercancel = endStroke;
  canvas.onkeydown = onKey;
  canvas.onfocus = canvas.onblur = draw;
  byId("easel").onkeydown = undoOrRedo;
  onPress("undo", () => undo(view));
  onPress("redo", () => redo(view));
}
