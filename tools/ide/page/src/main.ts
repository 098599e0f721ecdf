import { ask, Refusal } from "./api";
import { setUpBuilding } from "./building";
import { setUpCartridge } from "./cartridge";
import { say } from "./dom";
import { keepEveryChange, recoverWork } from "./drafts";
import { setUpEditor } from "./editor/editor";
import { setUpFiles, workWith } from "./files";
import { setUpMenus } from "./menus";
import { inWordsOfPage, setUpOptions } from "./options";
import { setUpRunning } from "./running/controls";
import { setUpSamples } from "./samples";
import { setUpShortcuts } from "./shortcuts";
import { setUpPainter, showSpriteAtCursor } from "./sprites/painter";
import { setUpTabs } from "./tabs";
import { isUnsaved, setup, update, work, type Work } from "./work";

/** Unsaved text comes first, and a reload stays with its example. Otherwise the file is read anew. */
async function firstWork(): Promise<Work> {
  const { recovered, isReload } = await recoverWork();
  if (recovered && isUnsaved(recovered)) {
    if (!isReload) say(`Recovered unsaved changes to ${recovered.file.name}`);
    return recovered;
  }
  if (recovered && recovered.file.version === undefined && (isReload || !setup.fileName)) return recovered;
  if (setup.fileName) {
    try {
      const opened = workWith(await ask("file", {}), recovered ?? work);
      return recovered?.file.text === opened.file.text ? { ...recovered, file: opened.file } : opened;
    } catch (error) {
      say(`Cannot open the file: ${(error as Error).message}`);
    }
  }
  return workWith(setup.examples.find(({ name }) => name === "primes.nz") ?? setup.examples[0], recovered ?? work);
}

async function main(): Promise<void> {
  Object.assign(setup, await ask("setup", {}));
  setUpTabs();
  setUpEditor(showSpriteAtCursor);
  setUpFiles();
  setUpOptions();
  setUpRunning();
  setUpBuilding();
  setUpSamples();
  setUpCartridge();
  setUpPainter();
  setUpShortcuts();
  const first = await firstWork();
  keepEveryChange();
  update("replaced", first);
  await setUpMenus();
}

addEventListener("unhandledrejection", (event) => {
  say(inWordsOfPage(event.reason.message));
  if (event.reason instanceof Refusal) event.preventDefault();
});
void main();
