// Compiles the text as it changes, and shows what comes of that.
import { ask, fromBase64, Refusal, type Build, type Problem } from "./api";
import { showCartridge } from "./cartridge";
import { byId, download, enable, formatCount, onPress, say } from "./dom";
import { showProblems } from "./problems";
import { showCosts } from "./size";
import { currentRecipe, currentTarget, onChange, work } from "./work";

let newest: Build | undefined;
let pending: Promise<void> | undefined;

function show(problems: Problem[], build: Build | undefined): void {
  const { unit, hasScreen } = currentTarget();
  newest = build;
  const size = build ? `${formatCount(build.size)} of ${formatCount(build.limit)} ${unit}` : "";
  byId<HTMLMeterElement>("bar").value = build ? build.size / build.limit : 0;
  byId("size").textContent = size;
  // A cartridge that was opened does not tell how much of it is in use.
  byId("bar").hidden = byId("size").hidden = hasScreen && work.file.bytes !== undefined;
  byId("size").classList.toggle("bad", build?.fits === false);
  byId("display").hidden = !hasScreen || !(build?.isGame || work.isPlayed);
  byId("caption").textContent = build?.fits === false ? `Too large for a cartridge: ${size}` : "";
  byId("ir").textContent = build?.ir ?? "";
  byId("isa").textContent = build?.isa || (build?.assembly ?? "");
  enable("download", build?.fits === true);
  enable("copy", build?.fits === true && !hasScreen);
  showProblems(problems, build);
  showCosts(build);
  showCartridge(hasScreen && build?.fits ? build : undefined);
}

/** One request at a time, and only what is true of the newest text is shown. */
async function buildUntilCurrent(): Promise<void> {
  for (;;) {
    const recipe = currentRecipe();
    const isCurrent = () => JSON.stringify(recipe) === JSON.stringify(currentRecipe());
    const checked = await ask("check", recipe);
    if (!isCurrent()) continue;
    if (checked.problems.length) return show(checked.problems, undefined);
    const { problems, build } = await ask("build", recipe);
    if (isCurrent()) return show(problems, build);
  }
}

function rebuild(): Promise<void> {
  newest = undefined;
  enable("download", false);
  enable("copy", false);
  pending ??= buildUntilCurrent().finally(() => (pending = undefined));
  return pending;
}

/** Nothing if the program has errors. Those may be in a file beside it, and so are looked for anew. */
export async function currentBuild(): Promise<Build | undefined> {
  if (!newest) await rebuild();
  return newest;
}

/** What is handed out must be of the files as they are now. */
async function freshBytes(): Promise<Uint8Array<ArrayBuffer>> {
  const { build } = await ask("build", currentRecipe());
  if (build?.fits) return fromBase64(build.bytes);
  await rebuild();
  throw new Refusal("A file that the program reads has changed, and there is no build");
}

async function copy(): Promise<void> {
  await navigator.clipboard.writeText(new TextDecoder().decode(await freshBytes()));
  say("Copied");
}

async function downloadBuild(): Promise<void> {
  download(work.file.name.replace(/(\.\w+)?$/, currentTarget().extensions[0]), await freshBytes());
  say(newest?.leavesOutPrints ? "Downloaded, without the game's prints" : "Downloaded");
}

export function setUpBuilding(): void {
  onPress("copy", copy);
  onPress("download", downloadBuild);
  onChange((change) => change !== "other" && void rebuild());
}
