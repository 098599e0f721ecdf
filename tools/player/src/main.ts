// Runs the page's cartridge at the console's own speed.
import { Console, side, ticksPerSecond } from "./console";
import { Controls } from "./controls";
import { Speaker } from "./speaker";

/** As page.cpp writes it. */
interface Cartridge {
  /** A hexadecimal digit each. */
  cells: string;
  palette: [red: number, green: number, blue: number][];
}

/** After a longer gap, as when the page was hidden, the game goes on from where it was. */
const longestStepMilliseconds = 100;

function find<Found extends HTMLElement>(selector: string): Found {
  return document.querySelector<Found>(selector)!;
}

const cartridge: Cartridge = JSON.parse(find("#cartridge").textContent ?? "");
const speaker = new Speaker();
const machine = new Console(Array.from(cartridge.cells, (digit) => parseInt(digit, 16)), (note) => speaker.queue(note));
const controls = new Controls(find("#pad"), () => machine.ticks);
const display = find<HTMLCanvasElement>("canvas").getContext("2d")!;
const picture = display.createImageData(side, side);
picture.data.fill(255);

function connectSoundButton(): void {
  const button = find("#sound");
  let isOn = true;
  const apply = () => (isOn ? speaker.turnOn() : speaker.turnOff());
  button.addEventListener("click", () => {
    isOn = !isOn;
    button.setAttribute("aria-pressed", String(isOn));
    apply();
  });
  for (const gesture of ["keydown", "pointerdown", "pointerup"]) addEventListener(gesture, apply);
}

function paint(): void {
  for (let cell = 0; cell < side * side; ++cell) picture.data.set(cartridge.palette[machine.screen[cell]], 4 * cell);
  display.putImageData(picture, 0, 0);
}

let lastTime: number | undefined;
let ticksDue = 0;

function advance(time: number): void {
  ticksDue += (Math.min(time - (lastTime ?? time), longestStepMilliseconds) * ticksPerSecond) / 1000;
  lastTime = time;
  machine.keys = controls.held();
  machine.runUntil(Math.round(ticksDue));
  paint();
  controls.lightButtons();
  requestAnimationFrame(advance);
}

connectSoundButton();
requestAnimationFrame(advance);
