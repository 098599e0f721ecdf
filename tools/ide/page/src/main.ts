import { ask, decode, type Build, type Job, type Problem, type Source } from "./api";
import { showCartridge } from "./cartridge";
import { byId, download, say, showTab } from "./dom";
import { highlightLine, openInEditor, showProblems, showShares, view } from "./editor";
import { start, stop } from "./machine";
import { showSpriteAtCursor } from "./sprites";

/** `version` is that of the file on disk which the text started from. */
interface Draft extends Source { savedText: string; version?: string }

const target = byId<HTMLSelectElement>("target");
const contest = byId<HTMLInputElement>("contest");
const menu = byId<HTMLSelectElement>("examples");
const chooser = byId<HTMLInputElement>("chooser");

async function main(): Promise<void> {
  const { examples, targets, file } = await ask("open", {});
  let draft: Draft;
  let built: Build | undefined;
  let isBuilding = false;
  const job = (): Job => ({ name: draft.name, text: draft.text, target: target.value, contest: contest.checked });
  const isCurrent = (asked: Job) => JSON.stringify(asked) === JSON.stringify(job());
  const isUnsaved = () => draft.text !== draft.savedText;

  function showBuild(): void {
    const { unit, extension } = targets[target.selectedIndex];
    const fits = built !== undefined && built.size <= built.limit;
    byId<HTMLMeterElement>("bar").value = built ? built.size / built.limit : 0;
    byId("size").textContent = built ? `${built.size.toLocaleString("en")} of ${built.limit.toLocaleString("en")} ${unit}` : "";
    byId("ir").textContent = built?.ir ?? "";
    byId("isa").textContent = built?.isa || (built?.assembly ?? "");
    byId("download").disabled = !fits;
    byId("copy").disabled = !fits || extension === ".png";
    showCartridge(extension === ".png" ? built : undefined);
  }

  /** One request at a time, and always for the newest text. */
  async function rebuild(): Promise<void> {
    byId("screen").hidden = targets[target.selectedIndex].extension !== ".png";
    byId("download").disabled = byId("copy").disabled = true;
    if (isBuilding) return;
    isBuilding = true;
    const asked = job();
    try {
      let reply: { problems: Problem[]; result?: Build } = await ask("check", asked);
      if (isCurrent(asked) && !reply.problems.length) {
        showProblems([]);
        reply = await ask("build", asked);
      }
      if (isCurrent(asked)) {
        showProblems(reply.problems);
        built = reply.result;
        showBuild();
      }
    } finally {
      isBuilding = false;
    }
    if (!isCurrent(asked)) await rebuild();
  }

  function remember(): void {
    byId("name").textContent = draft.name + (isUnsaved() ? " •" : "");
    localStorage.setItem("draft", JSON.stringify(draft));
  }

  function edited(): void {
    draft.text = view.state.doc.toString();
    remember();
    queueMicrotask(() => (showShares(new Map()), highlightLine(0)));
    void rebuild();
  }

  function open(source: Source & Partial<Draft>): void {
    stop();
    openInEditor(source, { edited, moved: showSpriteAtCursor });
    const text = view.state.doc.toString();
    draft = { savedText: text, ...source, text };
    if (/\.(cs4|click4)$/i.test(draft.name) || /^(from|import) click4/m.test(text)) target.value = "click4";
    remember();
    showSpriteAtCursor();
    void rebuild();
  }

  const replaceWith = (source?: Source) => source && (!isUnsaved() || confirm(`Discard the changes to ${draft.name}?`)) && open(source);

  async function save(): Promise<void> {
    const { text, version } = draft;
    if (version === undefined) {
      download(draft.name, text);
    } else {
      let reply = await ask("save", { text, version });
      while (!reply.isSaved) {
        if (!confirm(`${draft.name} has changed on disk. Overwrite it?`)) return say("Not saved");
        reply = await ask("save", { text, version: reply.version });
      }
      draft.version = reply.version;
    }
    draft.savedText = text;
    remember();
    say("Saved");
  }

  target.append(...targets.map(({ name }) => new Option(name)));
  menu.append(...[...(file ? [file] : []), ...examples].map(({ name }) => new Option(name)));
  menu.onchange = async () => {
    const index = menu.selectedIndex - 1;
    menu.value = "";
    replaceWith(file && !index ? (await ask("open", {})).file : examples[index - (file ? 1 : 0)]);
  };
  byId("open").onclick = () => chooser.click();
  chooser.onchange = async () => {
    const chosen = chooser.files?.[0];
    if (chosen) replaceWith({ name: chosen.name, text: await chosen.text() });
    chooser.value = "";
  };
  byId("save").onclick = save;
  onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void save();
  };
  target.onchange = contest.onchange = () => (stop(), rebuild());
  byId("copy").onclick = () => built && navigator.clipboard.writeText(atob(built.bytes)).then(() => say("Copied"));
  byId("download").onclick = () => built && download(draft.name.replace(/(\.\w+)?$/, targets[target.selectedIndex].extension), decode(built.bytes));
  for (const mode of ["run", "debug", "profile"] as const) byId(mode).onclick = () => start(job(), mode, built);
  for (const tab of byId("tabs").querySelectorAll("button")) tab.onclick = () => showTab(tab.value);

  const kept: Draft | null = JSON.parse(localStorage.getItem("draft") ?? "null");
  open(kept && kept.text !== kept.savedText ? kept : (file ?? examples.find(({ name }) => name === "primes.nz") ?? examples[0]));
}

onunhandledrejection = (event) => (stop(), say(event.reason.message));
void main();
