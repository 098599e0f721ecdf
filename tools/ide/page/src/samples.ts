// The Samples tab: inputs with their answers, and a judge's verdict on each.
import { ask, type Sample, type Verdict } from "./api";
import { currentBuild } from "./building";
import { button, byId, element, enable, onPress } from "./dom";
import { inWordsOfPage } from "./options";
import { showTab } from "./tabs";
import { currentRecipe, onChange, setup, update, withLastLineEnd, work } from "./work";

const list = byId("sample-list");
/** Counts the changes that make a verdict untrue. */
let round = 0;

function forgetVerdicts(): void {
  ++round;
  byId("score").textContent = "";
  for (const verdict of list.querySelectorAll(".verdict")) verdict.textContent = "";
  for (const details of list.querySelectorAll("pre")) details.hidden = true;
}

function fieldOf(sample: Sample, key: keyof Sample, label: string): HTMLElement {
  const field = Object.assign(element("textarea", key), { value: sample[key], placeholder: label, spellcheck: false });
  field.setAttribute("aria-label", label);
  field.oninput = () => {
    sample[key] = field.value;
    forgetVerdicts();
    update("other");
  };
  return field;
}

function cardOf(sample: Sample, index: number): HTMLElement {
  const useAsInput = () => {
    update("other", { input: sample.input });
    showTab("console");
    byId("run").focus();
  };
  const remove = () => {
    setSamples(work.samples.filter((other) => other !== sample));
    byId("add-sample").focus();
  };
  const head = element("div", "row", element("b", "", `Sample ${index + 1}`), element("span", "verdict"), button("", useAsInput, "Use as input"), button("", remove, "Remove"));
  const fields = element("div", "pair", fieldOf(sample, "input", "Input"), fieldOf(sample, "answer", "Expected output"));
  return element("div", "sample", head, fields, element("pre", ""));
}

function showSamples(): void {
  list.replaceChildren(...work.samples.map(cardOf));
  enable("judge", work.samples.length > 0);
  forgetVerdicts();
}

function setSamples(samples: Sample[]): void {
  update("other", { samples });
  showSamples();
}

function showVerdict(card: Element, { name, seconds, details }: Verdict): void {
  card.querySelector(".verdict")?.replaceChildren(element("span", name === "accepted" ? "good" : "bad", name), ` in ${seconds.toFixed(2)} s`);
  // Only a note is the compiler's own text. The rest quotes the program.
  const textContent = details.replace(/^(note:|the program) .*/gm, inWordsOfPage);
  Object.assign(card.querySelector("pre") as HTMLElement, { textContent, hidden: !details });
}

async function judgeAll(): Promise<void> {
  forgetVerdicts();
  const own = round;
  const score = byId("score");
  score.textContent = "Judging";
  const build = await currentBuild();
  let accepted = 0;
  if (own !== round) return;
  if (!build?.canRun || build.isGame) {
    score.textContent = !build ? "The program has errors" : build.isGame ? "A game is played, and not judged" : "The program is too large";
    return;
  }
  for (const [index, { input, answer }] of work.samples.entries()) {
    const verdict = await ask("judge", { ...currentRecipe(), input: withLastLineEnd(input), answer: withLastLineEnd(answer) });
    if (own !== round) return;
    showVerdict(list.children[index], verdict);
    if (verdict.name === "accepted") ++accepted;
  }
  score.textContent = `${accepted} of ${work.samples.length} accepted`;
}

async function readSamples(): Promise<void> {
  const isNew = (sample: Sample) => !work.samples.some(({ input, answer }) => input === sample.input && answer === sample.answer);
  const found = await ask("samples", {});
  setSamples([...work.samples, ...found.filter(isNew)]);
}

export function setUpSamples(): void {
  byId("read-samples").hidden = !setup.fileName;
  onPress("judge", judgeAll);
  onPress("read-samples", readSamples);
  onPress("add-sample", () => {
    setSamples([...work.samples, { input: "", answer: "" }]);
    list.lastElementChild?.querySelector("textarea")?.focus();
  });
  onChange((change) => {
    if (change === "replaced") showSamples();
    else if (change !== "other") forgetVerdicts();
  });
}
