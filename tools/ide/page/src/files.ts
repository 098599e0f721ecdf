// Opening and saving.
import { ask, toHex, Unreachable, type Sample, type SourceFile } from "./api";
import { byId, download, enable, onPress, say } from "./dom";
import { isUnsaved, onChange, setup, targetOfName, update, work, type Work } from "./work";

export function isGameSource({ text }: SourceFile): boolean {
  return /^(from|import) click4/m.test(text);
}

/** An example ends with its runs: a `# run` line, then `# <` lines of input and `# >` lines of output. */
function samplesIn({ text }: SourceFile): Sample[] {
  const marked = (run: string, mark: string) => run.split("\n").filter((line) => line.startsWith(mark)).map((line) => `${line.slice(4)}\n`).join("");
  return text.split("\n# run\n").slice(1).map((run) => ({ input: marked(run, "# <"), answer: marked(run, "# >") }));
}

/** What the work becomes when that file is opened. Samples that the user has typed stay. */
export function workWith(opened: SourceFile, before: Work): Work {
  const file = opened.bytes === undefined ? { ...opened, text: opened.text.replace(/\r\n?/g, "\n") } : opened;
  const target = targetOfName(file.name) ?? (isGameSource(file) ? setup.targets.find(({ hasScreen }) => hasScreen) : undefined);
  const given = samplesIn(before.file);
  const isTyped = (sample: Sample) => !given.some(({ input, answer }) => input === sample.input && answer === sample.answer);
  const samples = samplesIn(file);
  const hasTypedInput = before.input && !given.some(({ input }) => input === before.input);
  return {
    ...before,
    file,
    savedText: file.text,
    breakpoints: file.text === before.file.text ? before.breakpoints : [],
    target: target?.name ?? before.target,
    input: samples.length && !(hasTypedInput && file.name === before.file.name) ? samples[0].input : before.input,
    samples: [...samples, ...before.samples.filter(isTyped)],
  };
}

export function mayDiscard(): boolean {
  return !isUnsaved(work) || confirm(`Discard the changes to ${work.file.name}?`);
}

export function open(file: SourceFile): void {
  if (mayDiscard()) update("replaced", workWith(file, work));
}

/** Gives the new version, or nothing if the user would not overwrite another's change. */
async function writeFile(text: string, version: string): Promise<string | undefined> {
  const reply = await ask("save", { text, version });
  if (reply.isSaved) return reply.version;
  return confirm(`${work.file.name} has changed on disk. Overwrite it?`) ? writeFile(text, reply.version) : undefined;
}

async function save(): Promise<void> {
  const { name, text, version } = work.file;
  if (version === undefined) {
    download(name, text);
    update("other", { savedText: text });
    return say("Saved as a download");
  }
  try {
    const written = await writeFile(text, version);
    if (written === undefined) return say("Not saved");
    if (work.file.version === version) update("other", { file: { ...work.file, version: written }, savedText: text });
    say("Saved");
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    download(name, text);
    say("nzc does not answer, so the text was downloaded");
  }
}

export function setUpFiles(): void {
  const chooser = byId<HTMLInputElement>("chooser");
  onPress("open", () => chooser.click());
  onPress("save", save);
  chooser.onchange = async () => {
    const chosen = chooser.files?.[0];
    if (!chosen) return;
    const bytes = toHex(new Uint8Array(await chosen.arrayBuffer()));
    chooser.value = "";
    open(await ask("open", { name: chosen.name, bytes }));
  };
  onChange(() => {
    byId("name").textContent = work.file.name + (isUnsaved(work) ? " •" : "");
    document.title = `${byId("name").textContent} – nzc`;
    enable("save", work.file.bytes === undefined);
  });
}
