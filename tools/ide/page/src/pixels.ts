export const palette = ["1f1f1f", "ff0000", "ff6d00", "ffda00", "b6ff00", "48ff00", "00ff24", "00ff91",
  "00ffff", "0091ff", "0024ff", "4800ff", "b600ff", "ff00da", "ff006d", "dfdfdf"].map((digits) => `#${digits}`);

export interface Point {
  x: number;
  y: number;
}

export interface Grid {
  width: number;
  height: number;
}

export function pen(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  return canvas.getContext("2d") as CanvasRenderingContext2D;
}

/** Fills the canvas row by row, with a square of `scale` pixels for each cell. */
export function paint(canvas: HTMLCanvasElement, cells: ArrayLike<number>, scale = 1): void {
  const context = pen(canvas);
  const width = canvas.width / scale;
  for (let index = 0; index < cells.length; ++index) {
    context.fillStyle = palette[cells[index]];
    context.fillRect((index % width) * scale, Math.floor(index / width) * scale, scale, scale);
  }
}

export function within({ x, y }: Point, { width, height }: Grid): Point {
  return { x: Math.max(0, Math.min(width - 1, x)), y: Math.max(0, Math.min(height - 1, y)) };
}

/** It is outside the grid if the pointer is outside the canvas. */
export function cellUnder(canvas: HTMLCanvasElement, grid: Grid, event: MouseEvent): Point {
  const box = canvas.getBoundingClientRect();
  return {
    x: Math.floor(((event.clientX - box.left) / box.width) * grid.width),
    y: Math.floor(((event.clientY - box.top) / box.height) * grid.height),
  };
}

const arrows: Record<string, Point> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowRight: { x: 1, y: 0 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
};

/** Nothing if the key is no arrow. */
export function movedByKey({ x, y }: Point, grid: Grid, event: KeyboardEvent): Point | undefined {
  const step = arrows[event.key];
  if (!step) return undefined;
  event.preventDefault();
  return within({ x: x + step.x, y: y + step.y }, grid);
}
