import { byId, choose, element } from "./dom";
import { view } from "./editor";
import { paint, palette, pixelUnder } from "./pixels";

const canvas = byId<HTMLCanvasElement>("drawing");
/** Where each pixel of the sprite under the cursor is in the source. */
let positions: number[] = [];
let colour = 15;

export function showSpriteAtCursor(): void {
  const cursor = view.state.selection.main.head;
  const found = [...view.state.doc.toString().matchAll(/(sprite\((?:"""|"))([\s.\da-f]+)"/gi)].find(({ index, 0: whole }) => index <= cursor && cursor <= index + whole.length + 3);
  const rows = found?.[2].trim().split(/\s+/) ?? [];
  canvas.hidden = !rows[0] || rows.some((row) => row.length !== rows[0].length);
  byId("hint").hidden = !canvas.hidden;
  if (!found || canvas.hidden) return;
  positions = [...found[2].matchAll(/\S/g)].map(({ index }) => found.index + found[1].length + index);
  Object.assign(canvas, { width: rows[0].length, height: rows.length });
  paint(canvas, [...rows.join("")].map((digit) => parseInt(digit, 16) || 0));
}

canvas.onpointerdown = canvas.onpointermove = (event) => {
  const from = positions[pixelUnder(canvas, event)];
  const insert = colour ? colour.toString(16) : ".";
  if (event.buttons === 1 && view.state.sliceDoc(from, from + 1) !== insert) view.dispatch({ changes: { from, to: from + 1, insert } });
};

palette.forEach((background, index) => {
  const button = element("button", index === colour ? "chosen" : "");
  button.style.background = background;
  button.title = `Colour ${index}`;
  button.onclick = () => {
    colour = index;
    choose(button);
  };
  byId("colours").append(button);
});
