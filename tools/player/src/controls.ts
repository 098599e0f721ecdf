// The console's four keys, from the keyboard and from any number of fingers on the buttons.
import { ticksPerSecond } from "./console";

const bitsOfNames: Record<string, number> = { up: 1, right: 2, down: 4, left: 8 };
const namesOfCodes: Record<string, string> = {
  ArrowUp: "up", ArrowRight: "right", ArrowDown: "down", ArrowLeft: "left",
  KeyW: "up", KeyD: "right", KeyS: "down", KeyA: "left",
};
/** A game looks at the keys once an update, and must see even the shortest tap. */
const tapTicks = ticksPerSecond / 20;

export class Controls {
  /** The bit that each key of the keyboard, and each pointer, holds. */
  private readonly holders = new Map<string | number, number>();
  /** By bit: the tick until which it counts as held, even if it is not. */
  private readonly taps = new Map<number, number>();

  constructor(private readonly pad: HTMLElement, private readonly now: () => number) {
    addEventListener("keydown", (event) => {
      if (!(event.code in namesOfCodes) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.hold(event.code, bitsOfNames[namesOfCodes[event.code]]);
    });
    addEventListener("keyup", (event) => this.holders.delete(event.code));
    addEventListener("blur", () => this.holders.clear());
    pad.addEventListener("pointerdown", (event) => this.point(event));
    pad.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("pointermove", (event) => this.holders.has(event.pointerId) && this.point(event));
    addEventListener("pointerup", (event) => this.holders.delete(event.pointerId));
    addEventListener("pointercancel", (event) => this.holders.delete(event.pointerId));
  }

  held(): number {
    let bits = 0;
    for (const bit of this.holders.values()) bits |= bit;
    for (const [bit, end] of this.taps) bits |= this.now() < end ? bit : 0;
    return bits;
  }

  lightButtons(): void {
    for (const button of this.pad.querySelectorAll("button"))
      button.classList.toggle("held", (this.held() & bitOf(button)) !== 0);
  }

  /** A finger may slide from one button to another. */
  private point(event: PointerEvent): void {
    this.hold(event.pointerId, bitOf(document.elementFromPoint(event.clientX, event.clientY)));
  }

  private hold(holder: string | number, bit: number): void {
    if (this.holders.get(holder) !== bit) this.taps.set(bit, this.now() + tapTicks);
    this.holders.set(holder, bit);
  }
}

function bitOf(element: Element | null): number {
  return bitsOfNames[element?.getAttribute("data-key") ?? ""] ?? 0;
}
