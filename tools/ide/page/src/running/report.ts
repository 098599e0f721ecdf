// Shows what a stretch of a run has brought.
import { fromBase64, type RunError, type RunState } from "../api";
import { byId, formatCount, say } from "../dom";
import { lineNow } from "../editor/lines";
import { markLine } from "../editor/marks";
import { inWordsOfPage } from "../options";
import { paint, pen } from "../pixels";
import { hideInspector, inspect, lineOfPause } from "./inspector";
import { clearOutput, print, showErrorStream } from "./output";
import { showProfile } from "./profile";
import type { Run } from "./run";
import { queueSounds } from "./sound";

const screen = byId<HTMLCanvasElement>("screen");

function textOf({ traceback, message, advice }: RunError): string {
  return (traceback || `${inWordsOfPage(message)}\n`) + (advice && `note: ${inWordsOfPage(advice)}\n`);
}

function phaseOf({ phase, status, error }: RunState): string {
  if (error && lineNow(error.line)) return `${error.traceback ? error.message.split(":")[0] : "Stopped"} on line ${lineNow(error.line)}`;
  if (phase === "ended") return `Ended with status ${status}`;
  return { running: "Running", paused: "Paused", stopped: "Stopped" }[phase];
}

function figuresOf({ steps, seconds, updates }: RunState): string[] {
  const figures = [];
  if (steps !== undefined) figures.push(`${formatCount(steps)} steps`);
  if (seconds !== undefined) figures.push(`${seconds.toFixed(2)} s`);
  if (updates?.all) figures.push(`${formatCount(updates.late)} of ${formatCount(updates.all)} updates late`);
  return figures;
}

export function report(run: Run, state: RunState): void {
  print(fromBase64(state.output), state.phase === "running");
  if (state.screen) paint(screen, fromBase64(state.screen));
  queueSounds(state.sounds);
  if (state.phase === "running") hideInspector();
  else inspect(state, run.build);
  if (run.canPause) markLine("paused", state.phase === "paused" ? lineNow(lineOfPause(state)) : 0);
  if (state.error) markLine("failed", lineNow(state.error.line));
  showErrorStream(state.errorStream + (state.error ? textOf(state.error) : ""));
  const notes = state.profile ? showProfile(state.profile) : [];
  if (run.isOfOlderText) notes.push("this run is of the text before your edits");
  say([phaseOf(state), ...figuresOf(state), ...notes].join(" · "));
}

export function clearReport(): void {
  clearOutput();
  hideInspector();
  pen(screen).clearRect(0, 0, screen.width, screen.height);
  markLine("paused", 0);
  markLine("failed", 0);
}
