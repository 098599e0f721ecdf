// One run, as the server has it. The page asks for it stretch by stretch.
import { ask, type Build, type Mode, type RunName, type RunState, type Stretch, type Until } from "../api";
import { tabId } from "../drafts";
import { lineWhenPinned } from "../editor/lines";
import { currentRecipe, currentTarget, withLastLineEnd, work } from "../work";
import { keysDown } from "./keys";

const ticksPerMillisecond = 122.88;
/** A game does not make up for the time that its tab was hidden. */
const longestGap = 250;

export class Run {
  private readonly name: RunName = { tab: tabId, run: crypto.randomUUID() };
  private readonly text = work.file.text;
  readonly isPlayed: boolean;
  /** It shows the source's calls and variables, and not a machine. */
  readonly isOfSource: boolean;
  /** These two may change while the run goes on. */
  until: Until = "breakpoint";
  stops = false;

  constructor(readonly mode: Mode, readonly build: Build) {
    this.isOfSource = mode === "debug" && build.isPython;
    this.isPlayed = build.isGame || (work.isPlayed && currentTarget().hasScreen && !this.isOfSource);
  }

  get canPause(): boolean {
    return this.mode === "debug" || this.mode === "machine";
  }

  get isOfOlderText(): boolean {
    return this.text !== work.file.text;
  }

  async start(): Promise<void> {
    await ask("start", { ...currentRecipe(), ...this.name, mode: this.mode, input: withLastLineEnd(work.input), isPlayed: this.isPlayed });
  }

  /** Gives the state after each stretch, up to the next pause or the end. */
  async *proceed(): AsyncGenerator<RunState> {
    for (let last = performance.now(); ; ) {
      if (this.isPlayed && !this.stops) await new Promise(requestAnimationFrame);
      const now = performance.now();
      const ticks = Math.max(Math.round(Math.min(now - last, longestGap) * ticksPerMillisecond), 1);
      last = now;
      const state = await ask("advance", { ...this.name, ...this.stretch(ticks) });
      yield state;
      if (state.phase !== "running") return;
    }
  }

  /** Ends it, for a page that will not look at the answer. */
  dismiss(): void {
    this.stops = true;
    ask("advance", { ...this.name, ...this.stretch(0) }, true).catch(() => "It was over already.");
  }

  private stretch(ticks: number): Stretch {
    const breakpoints = this.canPause ? work.breakpoints.map(lineWhenPinned).filter((line) => line > 0) : [];
    return { until: this.until, breakpoints, ticks, keys: keysDown(), stops: this.stops };
  }
}
