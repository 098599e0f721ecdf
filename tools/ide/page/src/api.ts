export interface Source { name: string; text: string }
export interface Job extends Source { target: string; contest: boolean }
export interface Problem { line: number; column: number; length: number; message: string; isWarning?: boolean }
export interface Span { start: number; end: number; line: number; owner: string }
export interface Build { size: number; limit: number; bytes: string; spans: Span[]; ir: string; isa: string; assembly: string }
export type Mode = "run" | "debug" | "profile";
export type Until = "line" | "instruction" | "breakpoint";
export type Named = [name: string, value: string][];

export interface MachineState {
  output: string;
  steps: number;
  address: number;
  isPaused: boolean;
  status: number | null;
  hasVariables: boolean;
  stack: { name: string; line: number; variables: Named }[];
  profile: [line: number, steps: number][];
  registers: Named;
  firstCell: number;
  focus: number;
  cells: number[];
  screen: string;
  sounds: number[];
}

interface Calls {
  open: [object, { examples: Source[]; targets: { name: string; unit: string; extension: string }[]; file?: Source & { version: string } }];
  save: [{ text: string; version: string }, { isSaved: boolean; version: string }];
  check: [Job, { problems: Problem[] }];
  build: [Job, { problems: Problem[]; result?: Build }];
  start: [Job & { input: string; mode: Mode }, object];
  advance: [{ until: Until; steps?: number; keys: number; breakpoints: number[] }, MachineState];
}

export async function ask<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1]> {
  const response = await fetch(`/api/${name}`, { method: "POST", headers: { "X-Token": location.hash.slice(1) }, body: JSON.stringify(request) });
  if (response.status === 403) throw new Error("Open the address that nzc printed");
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export const decode = (base64: string) => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
