import type { Build } from "./api";
import { byId } from "./dom";
import { highlightLine, view } from "./editor";
import { pen, pixelUnder } from "./pixels";

const canvas = byId<HTMLCanvasElement>("picture");
const image = new Image();
let shown: Build | undefined;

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

export function showCartridge(build: Build | undefined): void {
  shown = build;
  if (build) image.src = `data:image/png;base64,${build.bytes}`;
  else draw();
}

image.onload = () => draw();
canvas.onmouseleave = () => highlightLine(0);
canvas.onmousemove = (event) => {
  if (!shown) return;
  const address = pixelUnder(canvas, event);
  const span = shown.spans.find(({ start, end }) => start <= address && address < end);
  const instruction = [...shown.assembly.matchAll(/^ +(.*) ;; (\d+)$/gm)].filter((row) => Number(row[2]) <= address).at(-1)?.[1];
  byId("pixel").textContent = span?.owner ? `${address}: ${instruction} · ${span.owner}${span.line ? `, line ${span.line}` : ""}` : `${address}: free`;
  draw();
  highlightLine(span?.line ?? 0);
};
view.dom.addEventListener("mousemove", (event) => canvas.offsetParent && draw(view.state.doc.lineAt(view.posAtCoords(event, false)).number));
