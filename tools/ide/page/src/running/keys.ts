// The console's four keys, while its screen has the focus.
import { byId } from "../dom";

const bits: Record<string, number> = { ArrowUp: 1, w: 1, ArrowRight: 2, d: 2, ArrowDown: 4, s: 4, ArrowLeft: 8, a: 8 };
/** A tap lasts at least an update, so that the game cannot miss it. */
const shortestPress = 40;

const held = new Set<string>();
/** Until when each key that was pressed counts as down. Infinite until a run has been told of it. */
const taps = new Map<string, number>();

export function keysDown(): number {
  const now = performance.now();
  for (const [key, end] of taps)
    if (end === Infinity) taps.set(key, now + shortestPress);
    else if (end < now) taps.delete(key);
  return [...held, ...taps.keys()].reduce((all, key) => all | bits[key], 0);
}

export function forgetTaps(): void {
  taps.clear();
}

export function setUpKeys(): void {
  const screen = byId("screen");
  const nameOf = ({ key }: KeyboardEvent) => (key.length === 1 ? key.toLowerCase() : key);
  screen.onblur = () => held.clear();
  screen.onkeyup = (event) => void held.delete(nameOf(event));
  screen.onkeydown = (event) => {
    if (!(nameOf(event) in bits) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    held.add(nameOf(event));
    if (!event.repeat) taps.set(nameOf(event), Infinity);
  };
}
