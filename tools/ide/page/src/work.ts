// All that the user has put into this tab, and who hears of a change to it.
import type { Recipe, Sample, Setup, SourceFile, Target } from "./api";

export interface Work {
  file: SourceFile;
  savedText: string;
  breakpoints: number[];
  target: string;
  /** For all targets together. A switch that is on has an empty value. */
  options: Record<string, string>;
  /** Even a text program runs at the console's speed, with its screen and keys. */
  isPlayed: boolean;
  input: string;
  samples: Sample[];
  changedAt: number;
}

export const setup: Setup = { fileName: "", examples: [], targets: [] };

export const work: Work = {
  file: { name: "", text: "" },
  savedText: "",
  breakpoints: [],
  target: "",
  options: {},
  isPlayed: false,
  input: "",
  samples: [],
  changedAt: 0,
};

/** `replaced` is a whole new file, `settings` the target or an option, and `other` what no build depends on. */
export type Change = "replaced" | "text" | "settings" | "other";

const listeners: ((change: Change) => void)[] = [];

export function onChange(listener: (change: Change) => void): void {
  listeners.push(listener);
}

export function update(change: Change, fields: Partial<Work> = {}): void {
  Object.assign(work, fields, { changedAt: Date.now() });
  for (const listener of listeners) listener(change);
}

export function isUnsaved({ file, savedText }: Work): boolean {
  return file.text !== savedText;
}

export function currentTarget(): Target {
  return setup.targets.find(({ name }) => name === work.target) ?? setup.targets[0];
}

/** The one whose finished programs or assembly have this name's extension. */
export function targetOfName(name: string): Target | undefined {
  const isEnding = (extension: string) => name.toLowerCase().endsWith(extension);
  return setup.targets.find(({ extensions, assemblyExtensions }) => [...extensions, ...assemblyExtensions].some(isEnding));
}

/** The options that are set and that the target has. */
export function optionsInUse(): [name: string, value: string][] {
  return currentTarget().options.filter(({ name }) => name in work.options).map(({ name }) => [name, work.options[name]]);
}

export function currentRecipe(): Recipe {
  const { name, text, bytes, version } = work.file;
  return { name, text, bytes, target: currentTarget().name, options: Object.fromEntries(optionsInUse()), isFile: version !== undefined };
}

/** A judge's input and answer end with a line end. */
export function withLastLineEnd(text: string): string {
  return text && !text.endsWith("\n") ? `${text}\n` : text;
}
