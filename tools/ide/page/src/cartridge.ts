// The Cartridge tab, which leads from a pixel to its line and back.
import type { Build } from "./api";
import { byId } from "./dom";
import { markLine } from "./editor/marks";
import { view } from "./editor/view";
import { cellUnder, movedByKey, pen, within, type Point } from "./pixels";

const canvas = byId<HTMLCanvasElement>("picture");
const image = new Image();
let shown: Build | undefined;
let pointed: Point = { x: 0, y: 0 };

/** The row of the disassembly that holds the address. */
export function instructionAt(build: Build, address: number): string | undefined {
  const rows = [...build.assembly.matchAll(/^ +(.*) ;; (\d+)$/gm)];
  return rows.filter((row) => Number(row[2]) <= address).at(-1)?.[1];
}

/** Dims all but the pixels of this line, if it has any. */
function draw(line = 0): void {
  const context = pen(canvas);
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (!shown) return;
  context.drawImage(image, 0, 0);
  if (!line || !shown.spans.some((span) => span.line === line)) return;
  context.fillStyle = "#000b";
  for (const { start, end } of shown.spans.filter((span) => span.line !== line))
    for (let cell = start; cell < end; ++cell) context.fillRect(cell % canvas.width, Math.floor(cell / canvas.width), 1, 1);
}

function pointAt(point: Point | undefined): void {
  if (!shown || !point) return;
  pointed = point;
  const address = point.y * canvas.width + point.x;
  const span = shown.spans.find(({ start, end }) => start <= address && address < end);
  const owner = span?.owner && `${instructionAt(shown, address)} · ${span.owner}${span.line ? `, line ${span.line}` : ""}`;
  byId("pixel").textContent = `${address}: ${owner || "free"}`;
  draw(span?.line);
  markLine("pointed", span?.line ?? 0);
}

function stopPointing(): void {
  draw();
  markLine("pointed", 0);
}

export function showCartridge(build: Build | undefined): void {
  shown = build;
  canvas.hidden = !build;
  byId("pixel").textContent = build
    ? "Point at a pixel to see its instruction, or at a line to see its pixels."
    : "A program that fits the target click4 has its cartridge here.";
  if (build) image.src = `data:image/png;base64,${build.bytes}`;
}

export function setUpCartridge(): void {
  image.onload = () => draw();
  canvas.onmouseleave = canvas.onblur = stopPointing;
  canvas.onmousemove = (event) => pointAt(within(cellUnder(canvas, canvas, event), canvas));
  canvas.onkeydown = (event) => pointAt(movedByKey(pointed, canvas, event));
  const showLineAt = (position: number) => canvas.offsetParent && draw(view.state.doc.lineAt(position).number);
  view.dom.addEventListener("mousemove", (event) => showLineAt(view.posAtCoords(event, false)));
  view.dom.addEventListener("keyup", () => showLineAt(view.state.selection.main.head));
}
