import { ask, decode, type Build, type Job, type MachineState, type Mode, type Named, type Until } from "./api";
import { byId, element, say, showTab } from "./dom";
import { breakpoints, highlightLine, showShares } from "./editor";
import { paint } from "./pixels";
import { queueSound, silence } from "./sound";

const ticksPerMillisecond = 122.88;
const longestOutput = 100_000;
const keyBits: Record<string, number> = { ArrowUp: 1, w: 1, ArrowRight: 2, d: 2, ArrowDown: 4, s: 4, ArrowLeft: 8, a: 8 };
const screen = byId<HTMLCanvasElement>("screen");

interface Run { mode: Mode; build?: Build; isPaced: boolean; text: TextDecoder; milliseconds: number }
let current: Run | undefined;
let held = 0;
/** So that a tap between two updates still counts. */
let tapped = 0;

function enable(state: "idle" | "running" | "paused"): void {
  byId("stop").disabled = state === "idle";
  for (const id of ["resume", "line", "instruction"]) byId(id).disabled = state !== "paused";
}

function showInsides(state: MachineState): void {
  const chips = (named: Named) => named.map(([name, value]) => element("span", "", `${name} = ${value}`));
  byId("stack").replaceChildren(...state.stack.map(({ name, line, variables }) => element("div", "", `${name}, line ${line}`, ...chips(variables))),
    state.hasVariables ? "" : "This program has no room for the code that shows its calls and variables.");
  byId("registers").replaceChildren(...chips([["pc", String(state.address)], ...state.registers]));
  byId("cells").replaceChildren(...state.cells.flatMap((value, index) => [
    ...(index % 16 ? [] : [element("span", "address", String(state.firstCell + index))]),
    element("span", state.firstCell + index === state.focus ? "focus" : "", String(value)),
  ]));
}

function showProfile(state: MachineState, build: Build): void {
  const totals = new Map<number, [steps: number, size: number]>();
  const add = (line: number, steps: number, size: number) => totals.set(line, [(totals.get(line)?.[0] ?? 0) + steps, (totals.get(line)?.[1] ?? 0) + size]);
  for (const [line, steps] of state.profile) add(line, steps, 0);
  for (const { line, start, end } of build.spans) add(line, 0, end - start);
  const percent = (part: number, whole: number) => ((100 * part) / whole).toFixed(1).padStart(5);
  showShares(new Map([...totals].map(([line, [steps, size]]) => [line, `${percent(steps, state.steps)}% steps ${percent(size, build.size)}% size `])));
}

function show(run: Run, state: MachineState): void {
  if (state.output) {
    const output = byId("output");
    output.textContent = (output.textContent + run.text.decode(decode(state.output), { stream: true })).slice(-longestOutput);
    output.scrollTop = output.scrollHeight;
  }
  paint(screen, decode(state.screen));
  state.sounds.slice(0, 8).forEach(queueSound);
  if (run.mode === "debug" && (state.isPaused || state.status !== null)) showInsides(state);
  if (run.mode === "profile" && run.build) showProfile(state, run.build);
  const phase = state.status !== null ? `Ended with status ${state.status}` : state.isPaused ? "Paused" : "Running";
  say(`${phase} · ${state.steps.toLocaleString("en")} steps · ${(run.milliseconds / 1000).toFixed(2)} s`);
}

async function proceed(until: Until): Promise<void> {
  const run = current;
  enable("running");
  highlightLine(0);
  if (run?.isPaced && until === "breakpoint") screen.focus();
  for (let last = performance.now(); run && run === current; ) {
    const now = run.isPaced ? await new Promise<number>((resolve) => requestAnimationFrame(() => resolve(performance.now()))) : performance.now();
    if (run !== current) return;
    const steps = run.isPaced ? Math.ceil(Math.min(now - last, 250) * ticksPerMillisecond) : undefined;
    const keys = held | tapped;
    tapped = 0;
    const state = await ask("advance", { until, steps, keys, breakpoints: run.mode === "debug" ? breakpoints() : [] });
    if (run !== current) return;
    run.milliseconds += run.isPaced ? now - last : performance.now() - now;
    last = now;
    show(run, state);
    if (state.status !== null) return enable("idle");
    if (state.isPaused) {
      highlightLine(state.stack[0]?.line ?? 0);
      return enable("paused");
    }
  }
}

export function stop(): void {
  if (current && !byId("stop").disabled) say("Stopped");
  current = undefined;
  silence();
  enable("idle");
}

export async function start(job: Job, mode: Mode, build: Build | undefined): Promise<void> {
  stop();
  const input = byId<HTMLTextAreaElement>("input").value;
  // A program that is given its input is not being played, so it need not wait for the console's clock.
  const run = (current = { mode, build, isPaced: !screen.hidden && !input, text: new TextDecoder(), milliseconds: 0 });
  showTab("console");
  showShares(new Map());
  byId("output").textContent = "";
  byId("machine").hidden = mode !== "debug";
  say("Compiling");
  await ask("start", { ...job, mode, input: input && !input.endsWith("\n") ? `${input}\n` : input });
  if (run === current) await proceed(mode === "debug" && !breakpoints().length ? "line" : "breakpoint");
}

byId("stop").onclick = () => (stop(), highlightLine(0));
byId("resume").onclick = () => proceed("breakpoint");
byId("line").onclick = () => proceed("line");
byId("instruction").onclick = () => proceed("instruction");
screen.onblur = () => (held = 0);
screen.onkeydown = screen.onkeyup = (event) => {
  const bit = keyBits[event.key] ?? 0;
  if (bit) event.preventDefault();
  held = event.type === "keydown" ? held | bit : held & ~bit;
  tapped |= held;
};
