// Keeps the work of each tab: in its session storage for a reload, and through the server on disk for all else.
//
// A tab holds a lock with the id of its draft for as long as it lives. A draft whose lock is free has lost its tab.
import { ask, token, Unreachable } from "./api";
import { warn } from "./dom";
import { isUnsaved, onChange, work, type Work } from "./work";

export interface Draft {
  id: string;
  work: Work;
  /** Another nzc that is still running has it, perhaps in an open tab. */
  isElsewhere: boolean;
}

const idKey = `${token}/id`;
const workKey = `${token}/work`;
/** Where nzc 0.1.0 kept the one draft of an address. */
const oldKey = "draft";

export let tabId = "";
let isWriting = false;
let isOnDisk = true;

function hold(id: string, options: LockOptions): Promise<boolean> {
  return new Promise((resolve) => {
    const keepForEver = (lock: Lock | null) => {
      resolve(lock !== null);
      if (lock) tabId = id;
      return lock && new Promise(() => {});
    };
    navigator.locks.request(id, options, keepForEver).catch(() => resolve(false));
  });
}

function parse(contents: string | null): Work | undefined {
  try {
    const parsed = JSON.parse(contents ?? "");
    return typeof parsed.file.text === "string" ? { ...work, ...parsed } : undefined;
  } catch {
    return undefined;
  }
}

/** The newest first. */
async function allDrafts(): Promise<Draft[]> {
  const drafts = (await ask("drafts", {})).flatMap(({ id, contents, isElsewhere }) => {
    const parsed = parse(contents);
    return parsed ? [{ id, work: parsed, isElsewhere }] : [];
  });
  return drafts.sort((a, b) => b.work.changedAt - a.work.changedAt);
}

export async function draftsWithoutTab(): Promise<Draft[]> {
  const drafts = await allDrafts();
  const { held = [] } = await navigator.locks.query();
  return drafts.filter(({ id }) => !held.some(({ name }) => name === id));
}

async function takeOverOldDraft(): Promise<void> {
  const old = JSON.parse(localStorage.getItem(oldKey) ?? "null");
  if (!old || old.text === old.savedText) return;
  const converted: Work = { ...work, file: { name: old.name, text: old.text, version: old.version }, savedText: old.savedText, changedAt: Date.now() };
  await ask("keep", { id: crypto.randomUUID(), contents: JSON.stringify(converted) });
  localStorage.removeItem(oldKey);
}

/** A copy of a tab has its storage too, and must not get its id. After a reload the lock takes a moment to come free. */
async function resume(id: string): Promise<Work | undefined> {
  const patience = 1500;
  if (!(await hold(id, { signal: AbortSignal.timeout(patience) }))) await hold(crypto.randomUUID(), {});
  return parse(sessionStorage.getItem(workKey)) ?? (await allDrafts()).find((draft) => draft.id === id)?.work;
}

/** Takes the best draft that has no tab, and clears away those that hold no text or samples. */
async function adopt(): Promise<Work | undefined> {
  const free = (await draftsWithoutTab()).filter(({ isElsewhere }) => !isElsewhere);
  const [best, ...others] = [...free.filter((draft) => isUnsaved(draft.work)), ...free.filter((draft) => !isUnsaved(draft.work))];
  for (const draft of others) if (!holdsWork(draft)) await ask("discard", { id: draft.id });
  if (best && (await hold(best.id, { ifAvailable: true }))) return best.work;
  await hold(crypto.randomUUID(), {});
  return undefined;
}

export function holdsWork(draft: Draft): boolean {
  return isUnsaved(draft.work) || (draft.work.file.version !== undefined && draft.work.samples.length > 0);
}

export async function recoverWork(): Promise<{ recovered?: Work; isReload: boolean }> {
  await takeOverOldDraft();
  const id = sessionStorage.getItem(idKey);
  const recovered = await (id ? resume(id) : adopt());
  sessionStorage.setItem(idKey, tabId);
  return { recovered, isReload: id !== null };
}

/** One request at a time, so that an old text never lands after a new one. */
async function writeToDisk(): Promise<void> {
  isOnDisk = false;
  if (isWriting) return;
  isWriting = true;
  try {
    for (let written = ""; written !== JSON.stringify(work); ) {
      written = JSON.stringify(work);
      await ask("keep", { id: tabId, contents: written });
    }
    isOnDisk = true;
    warn();
  } catch (error) {
    const remedy = error instanceof Unreachable ? "Save downloads the text." : "Save your work.";
    warn(`Your changes are no longer being kept: ${(error as Error).message.replace(/\.$/, "")}. ${remedy}`);
  }
  isWriting = false;
}

export function keepEveryChange(): void {
  onChange(() => {
    try {
      sessionStorage.setItem(workKey, JSON.stringify(work));
    } catch {
      // It is too large, and an older copy must not win over the one on disk.
      sessionStorage.removeItem(workKey);
    }
    void writeToDisk();
  });
  addEventListener("beforeunload", (event) => {
    if (!isOnDisk && !isWriting && isUnsaved(work)) event.preventDefault();
  });
}
