// The buttons that start, step and stop a run.
import { Refusal, type Mode, type Until } from "../api";
import { currentBuild } from "../building";
import { byId, enable, onPress, say } from "../dom";
import { pinLines } from "../editor/lines";
import { markLine } from "../editor/marks";
import { showTab } from "../tabs";
import { onChange, update, work, type Change } from "../work";
import { forgetTaps, setUpKeys } from "./keys";
import { setUpOutput } from "./output";
import { clearReport, report } from "./report";
import { Run } from "./run";
import { silence } from "./sound";

type Phase = "idle" | "starting" | "running" | "paused";

const steps: Record<string, Until> = { resume: "breakpoint", line: "line", over: "lineHere", out: "return", instruction: "instruction" };
const screen = byId("screen");

let current: Run | undefined;
let phase: Phase = "idle";
/** Counts the starts and stops, so that one which has waited can tell that it is no longer wanted. */
let attempt = 0;

function enter(next: Phase): void {
  phase = next;
  enable("stop", phase !== "idle");
  enable("pause", phase === "running");
  for (const id of Object.keys(steps)) enable(id, phase === "paused");
}

function showStepping(run: Run | undefined): void {
  byId("stepping").hidden = !run?.canPause;
  byId("over").hidden = byId("out").hidden = !run?.isOfSource;
  byId("instruction").hidden = run?.isOfSource !== false;
}

/** A game has the focus while it plays, and then gives it back. */
async function proceed(run: Run, until: Until): Promise<void> {
  const focused = document.activeElement as HTMLElement | null;
  run.until = until;
  enter("running");
  if (run.isPlayed && until === "breakpoint") screen.focus();
  let isPaused = false;
  try {
    for await (const state of run.proceed()) {
      if (run !== current) return;
      report(run, state);
      isPaused = state.phase === "paused";
    }
  } catch (error) {
    if (run === current) throw error;
  } finally {
    if (run === current) enter(isPaused ? "paused" : "idle");
  }
  if (run === current && isPaused && run.stops) return proceed(run, until);
  if (run === current && isPaused && document.activeElement === screen) focused?.focus();
}

function dismiss(): void {
  ++attempt;
  if (phase !== "idle") current?.dismiss();
  current = undefined;
  silence();
  enter("idle");
}

/** The run is asked for its last state, which has the profile. */
async function stop(): Promise<void> {
  silence();
  if (!current || phase === "starting") {
    dismiss();
    return say("Stopped");
  }
  current.stops = true;
  if (phase === "paused") await proceed(current, "line");
}

async function prepare(mode: Mode): Promise<Run | undefined> {
  const own = attempt;
  const build = await currentBuild();
  if (own !== attempt) return undefined;
  const run = build && new Run(mode, build);
  if (!run || !(build.canRun || run.isOfSource)) throw new Refusal(run ? "The program is too large to run" : "The program has errors");
  pinLines();
  await run.start();
  if (own === attempt) return run;
  run.dismiss();
  return undefined;
}

async function start(mode: Mode): Promise<void> {
  dismiss();
  const own = attempt;
  enter("starting");
  clearReport();
  forgetTaps();
  showTab("console");
  say("Compiling");
  const run = await prepare(mode).finally(() => own === attempt && enter("idle"));
  if (!run) return;
  current = run;
  showStepping(run);
  const firstStep = run.isOfSource ? "line" : "instruction";
  await proceed(run, run.canPause && !work.breakpoints.length ? firstStep : "breakpoint");
}

/** What another program printed must not stay beside this one. */
function follow(change: Change): void {
  const input = byId<HTMLTextAreaElement>("input");
  if (input.value !== work.input) input.value = work.input;
  if (change === "text") queueMicrotask(() => markLine("failed", 0));
  if (change !== "replaced" && change !== "settings") return;
  if (current || phase !== "idle") say("Ready");
  dismiss();
  clearReport();
  showStepping(undefined);
}

export function setUpRunning(): void {
  setUpKeys();
  setUpOutput();
  for (const mode of ["run", "debug", "machine", "profile"] as const) onPress(mode, () => start(mode));
  for (const [id, until] of Object.entries(steps)) onPress(id, () => current && proceed(current, until));
  onPress("pause", () => current && (current.until = current.isOfSource ? "line" : "instruction"));
  onPress("stop", stop);
  const input = byId<HTMLTextAreaElement>("input");
  input.oninput = () => update("other", { input: input.value });
  onChange(follow);
  addEventListener("pagehide", dismiss);
  enter("idle");
}
