// What a run prints. Of a long output the page shows both ends, and says how much is between them.
import { byId, download, element, formatCount, onPress } from "../dom";

const shownAtEachEnd = 50_000;
const mostBytesKept = 64 << 20;
/** Laying out a long output takes time from the run, so it is done only every so many milliseconds. */
const refreshInterval = 200;

class Printed {
  readonly decoder = new TextDecoder();
  readonly chunks: Uint8Array<ArrayBuffer>[] = [];
  bytes = 0;
  start = "";
  end = "";
  omitted = 0;
  bytesShown = 0;
  shownAt = -Infinity;
}

let printed = new Printed();

function show(): void {
  const { start, end, omitted, bytes } = printed;
  printed.bytesShown = bytes;
  printed.shownAt = performance.now();
  const output = byId("output");
  const gap = element("span", "omitted", `… ${formatCount(omitted)} characters are left out here …`);
  output.replaceChildren(...(omitted ? [start, gap, end] : [start + end]));
  output.scrollTop = output.scrollHeight;
  byId("cut").hidden = !omitted;
  byId("omission").textContent = `The output is cut: ${formatCount(omitted)} characters in the middle are not shown.`;
  byId("whole").textContent = bytes > mostBytesKept ? `Download the first ${mostBytesKept >> 20} MiB` : "Download all of it";
}

function add(bytes: Uint8Array<ArrayBuffer>): void {
  if (printed.bytes < mostBytesKept) printed.chunks.push(bytes.subarray(0, mostBytesKept - printed.bytes));
  printed.bytes += bytes.length;
  const text = printed.decoder.decode(bytes, { stream: true });
  const room = shownAtEachEnd - printed.start.length;
  const end = printed.end + text.slice(room);
  printed.start += text.slice(0, room);
  printed.end = end.slice(-shownAtEachEnd);
  printed.omitted += end.length - printed.end.length;
}

export function print(bytes: Uint8Array<ArrayBuffer>, isRunning: boolean): void {
  if (bytes.length) add(bytes);
  const isDue = !isRunning || performance.now() > printed.shownAt + refreshInterval;
  if (isDue && printed.bytes > printed.bytesShown) show();
}

export function showErrorStream(text: string): void {
  if (byId("errors").textContent !== text) byId("errors").textContent = text;
  byId("errors").hidden = !text;
}

export function clearOutput(): void {
  printed = new Printed();
  show();
  showErrorStream("");
}

export function setUpOutput(): void {
  onPress("whole", () => download("output.txt", ...printed.chunks));
}
