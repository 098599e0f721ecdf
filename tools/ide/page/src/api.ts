// What the server is asked and what it answers. The other side is in tools/ide/workspace.cpp and replies.cpp.

/** A finished program has its `bytes`, in hexadecimal, and its text is only a listing. The user's file has a `version`. */
export interface SourceFile {
  name: string;
  text: string;
  bytes?: string;
  version?: string;
}

export interface OptionRow {
  name: string;
  /** `a|b` for a choice, empty for a switch, and otherwise a word for what to type. */
  values: string;
  help: string;
}

export interface Target {
  name: string;
  unit: string;
  extensions: string[];
  assemblyExtensions: string[];
  hasScreen: boolean;
  options: OptionRow[];
}

export interface Setup {
  /** Empty if nzc was given no file. */
  fileName: string;
  examples: SourceFile[];
  targets: Target[];
}

export interface Recipe {
  name: string;
  text: string;
  bytes?: string;
  target: string;
  options: Record<string, string>;
  isFile: boolean;
}

/** `file` is empty for the text in the editor, and `line` is 0 if there is none. */
export interface Place {
  file: string;
  line: number;
}

export interface SourceLine extends Place {
  source: string;
}

export interface Problem extends Place {
  /** Both count code points, and the column starts at 1. */
  column: number;
  length: number;
  message: string;
  advice: string;
  isWarning: boolean;
}

export interface Span {
  start: number;
  end: number;
  line: number;
  owner: string;
}

export interface Build {
  size: number;
  limit: number;
  fits: boolean;
  canRun: boolean;
  isGame: boolean;
  isPython: boolean;
  leavesOutPrints: boolean;
  /** In base 64. */
  bytes: string;
  spans: Span[];
  parts: [owner: string, size: number][];
  costs: (SourceLine & { cost: number })[];
  notes: (SourceLine & { text: string })[];
  ir: string;
  isa: string;
  assembly: string;
}

export type Mode = "run" | "profile" | "debug" | "machine";
export type Until = "breakpoint" | "line" | "lineHere" | "return" | "instruction";
export type Named = [name: string, value: string][];

export interface Stretch {
  until: Until;
  breakpoints: number[];
  ticks: number;
  keys: number;
  stops: boolean;
}

export interface Frame extends SourceLine {
  function: string;
  variables: Named;
}

export interface MachineView {
  address: number;
  line: number;
  registers: Named;
  firstCell: number;
  focus: number;
  cells: number[];
}

export interface Profile {
  lines: (SourceLine & { work: number; size: number })[];
  workOfTokens: number;
  size: number;
}

export interface RunError {
  line: number;
  message: string;
  advice: string;
  traceback: string;
}

export interface RunState {
  phase: "running" | "paused" | "ended" | "stopped";
  status: number;
  /** This and the screen are in base 64. */
  output: string;
  screen: string;
  errorStream: string;
  sounds: number[];
  steps?: number;
  seconds?: number;
  updates?: { all: number; late: number };
  error?: RunError;
  profile?: Profile;
  stack?: Frame[];
  machine?: MachineView;
}

export interface Sample {
  input: string;
  answer: string;
}

export interface Verdict {
  name: string;
  seconds: number;
  details: string;
}

export interface RunName {
  tab: string;
  run: string;
}

type Nothing = Record<string, never>;

interface Calls {
  setup: [Nothing, Setup];
  file: [Nothing, SourceFile];
  open: [{ name: string; bytes: string }, SourceFile];
  save: [{ text: string; version: string }, { isSaved: boolean; version: string }];
  drafts: [Nothing, { id: string; contents: string; isElsewhere: boolean }[]];
  keep: [{ id: string; contents: string }, Nothing];
  discard: [{ id: string }, Nothing];
  samples: [Nothing, Sample[]];
  check: [Recipe, { problems: Problem[] }];
  build: [Recipe, { problems: Problem[]; build?: Build }];
  judge: [Recipe & Sample, Verdict];
  start: [Recipe & RunName & { mode: Mode; input: string; isPlayed: boolean }, Nothing];
  advance: [RunName & Stretch, RunState];
}

export const token = location.hash.slice(1);

/** What the user asked for cannot be done. The status line says why; any other error is a fault of the page. */
export class Refusal extends Error {}

/** The server did not answer at all. */
export class Unreachable extends Refusal {}

const refusals: Record<number, string> = {
  403: "Open the address that nzc printed.",
  413: "That is more than nzc takes at once.",
};

/** With `keepalive`, the request outlives the page. */
export async function ask<Name extends keyof Calls>(name: Name, request: Calls[Name][0], keepalive = false): Promise<Calls[Name][1]> {
  const options = { method: "POST", headers: { "X-Token": token }, body: JSON.stringify(request), keepalive };
  const response = await fetch(`/api/${name}`, options).catch(() => {
    throw new Unreachable("nzc does not answer.");
  });
  if (response.status in refusals) throw new Refusal(refusals[response.status]);
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error);
  return reply;
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; ++index) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
