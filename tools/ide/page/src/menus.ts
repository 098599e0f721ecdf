// The menus of examples and of drafts.
import { ask, type SourceFile } from "./api";
import { button, byId, element, formatCount, moveFocusWith, onPress } from "./dom";
import { draftsWithoutTab, holdsWork, type Draft } from "./drafts";
import { isGameSource, mayDiscard, open } from "./files";
import { setup, targetOfName, update } from "./work";

const exampleMenu = byId<HTMLDialogElement>("example-menu");
const draftMenu = byId<HTMLDialogElement>("draft-menu");
/** The text examples that have yet to be tried on a cartridge, each with the label that will tell. */
const unmeasured: [SourceFile, HTMLElement][] = [];

function entry(menu: HTMLDialogElement, name: string, note: HTMLElement, choose: () => unknown): HTMLElement {
  const closeAndChoose = () => {
    menu.close();
    return choose();
  };
  return button("entry", closeAndChoose, element("span", "", name), note);
}

async function measureExamples(): Promise<void> {
  const target = setup.targets.find(({ hasScreen }) => hasScreen);
  for (let next; target && exampleMenu.open && (next = unmeasured.shift()); ) {
    const [{ name, text }, note] = next;
    const { build } = await ask("build", { name, text, target: target.name, options: {}, isFile: false });
    note.textContent = build?.fits ? `fits ${target.name}` : `too large for ${target.name}`;
    note.className = build?.fits ? "good" : "faint";
    if (build) note.title = `${formatCount(build.size)} of ${formatCount(build.limit)} ${target.unit}`;
  }
}

function setUpExamples(): void {
  const list = byId("example-list");
  if (setup.fileName) list.append(entry(exampleMenu, setup.fileName, element("span", "faint", "your file"), async () => open(await ask("file", {}))));
  const kindOf = (example: SourceFile) => (isGameSource(example) ? "game" : targetOfName(example.name) ? "assembly" : "");
  const gamesFirst = (a: SourceFile, b: SourceFile) => kindOf(b).localeCompare(kindOf(a)) || a.name.localeCompare(b.name);
  for (const example of [...setup.examples].sort(gamesFirst)) {
    const kind = kindOf(example);
    const note = element("span", "faint", kind);
    if (!kind) unmeasured.push([example, note]);
    list.append(entry(exampleMenu, example.name, note, () => open(example)));
  }
  moveFocusWith(exampleMenu, "ArrowUp", "ArrowDown");
  onPress("examples", () => {
    exampleMenu.showModal();
    return measureExamples();
  });
}

async function discard(draft: Draft): Promise<void> {
  if (!draft.isElsewhere) await ask("discard", { id: draft.id });
  await listDrafts();
}

function rowOf(draft: Draft): HTMLElement {
  const { file, changedAt } = draft.work;
  const note = element("span", "faint", new Date(changedAt).toLocaleString() + (draft.isElsewhere ? ", in another nzc" : ""));
  const take = async () => {
    if (!mayDiscard()) return;
    update("replaced", draft.work);
    await discard(draft);
  };
  const remove = button("", () => confirm(`Delete this draft of ${file.name}?`) && discard(draft), "Delete");
  return element("div", "row", entry(draftMenu, file.name, note, take), ...(draft.isElsewhere ? [] : [remove]));
}

async function listDrafts(): Promise<void> {
  const drafts = (await draftsWithoutTab()).filter(holdsWork);
  byId("draft-list").replaceChildren(...drafts.map(rowOf));
  byId("drafts").textContent = `Drafts (${drafts.length})`;
  byId("drafts").hidden = !drafts.length;
}

export async function setUpMenus(): Promise<void> {
  setUpExamples();
  moveFocusWith(draftMenu, "ArrowUp", "ArrowDown");
  onPress("drafts", async () => {
    await listDrafts();
    draftMenu.showModal();
  });
  addEventListener("focus", listDrafts);
  await listDrafts();
}
