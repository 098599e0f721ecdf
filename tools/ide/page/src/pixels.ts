export const palette = ["1f1f1f", "ff0000", "ff6d00", "ffda00", "b6ff00", "48ff00", "00ff24", "00ff91",
  "00ffff", "0091ff", "0024ff", "4800ff", "b600ff", "ff00da", "ff006d", "dfdfdf"].map((digits) => `#${digits}`);

export const pen = (canvas: HTMLCanvasElement) => canvas.getContext("2d") as CanvasRenderingContext2D;

export function paint(canvas: HTMLCanvasElement, cells: Iterable<number>): void {
  const context = pen(canvas);
  [...cells].forEach((cell, index) => {
    context.fillStyle = palette[cell];
    context.fillRect(index % canvas.width, Math.floor(index / canvas.width), 1, 1);
  });
}

export function pixelUnder(canvas: HTMLCanvasElement, event: MouseEvent): number {
  const along = (offset: number, shown: number, count: number) => Math.max(0, Math.min(count - 1, Math.floor((offset / shown) * count)));
  return along(event.offsetY, canvas.clientHeight, canvas.height) * canvas.width + along(event.offsetX, canvas.clientWidth, canvas.width);
}
