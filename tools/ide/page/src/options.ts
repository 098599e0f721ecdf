// The target, and the menu of options, whose rows come from the command line's own table.
import type { OptionRow } from "./api";
import { byId, element, onPress } from "./dom";
import { labelOf, namingControls } from "./wording";
import { currentTarget, onChange, optionsInUse, setup, targetOfName, update, work } from "./work";

const target = byId<HTMLSelectElement>("target");

export function inWordsOfPage(message: string): string {
  return namingControls(message, setup.targets.flatMap(({ options }) => options.map(({ name }) => name)));
}

function set(name: string, value: string | undefined): void {
  const options = { ...work.options };
  if (value === undefined) delete options[name];
  else options[name] = value;
  update("settings", { options });
}

function checkbox(isOn: boolean, onToggle: (isOn: boolean) => void): HTMLInputElement {
  const box = Object.assign(element("input", ""), { type: "checkbox", checked: isOn });
  box.onchange = () => onToggle(box.checked);
  return box;
}

function controlFor({ name, values }: OptionRow): HTMLElement {
  if (!values) return checkbox(name in work.options, (isOn) => set(name, isOn ? "" : undefined));
  const control = values.includes("|")
    ? element("select", "", new Option("default", ""), ...values.split("|").map((value) => new Option(value)))
    : Object.assign(element("input", ""), { placeholder: "default" });
  control.value = work.options[name] ?? "";
  control.oninput = () => set(name, control.value.trim() || undefined);
  return control;
}

function row(name: string, label: string, control: HTMLElement, help: string): HTMLElement[] {
  control.id = `option-${name}`;
  return [Object.assign(element("label", "", label), { htmlFor: control.id }), control, element("span", "faint", help)];
}

function showMenu(): void {
  const helpOf = ({ help }: OptionRow) => inWordsOfPage(help).replaceAll(" in Options", "").replaceAll("`test`", "samples");
  const rows = currentTarget().options.flatMap((option) => row(option.name, labelOf(option.name), controlFor(option), helpOf(option)));
  if (currentTarget().hasScreen) {
    const control = checkbox(work.isPlayed, (isPlayed) => update("settings", { isPlayed }));
    rows.push(...row("play", "Play", control, "run even a text program at the console's speed, with its screen and keys"));
  }
  byId("option-list").replaceChildren(...rows);
  byId<HTMLDialogElement>("option-menu").showModal();
}

/** The button names those that are set, as they change what Copy and Download give. */
function showSettings(): void {
  const names = optionsInUse().map(([name, value]) => labelOf(name) + (value && ` ${value}`));
  if (work.isPlayed && currentTarget().hasScreen) names.push("Play");
  byId("options").textContent = byId("options").title = names.length ? `Options: ${names.join(", ")}` : "Options";
  target.value = currentTarget().name;
  target.disabled = targetOfName(work.file.name) !== undefined;
}

export function setUpOptions(): void {
  target.append(...setup.targets.map(({ name }) => new Option(name)));
  target.onchange = () => update("settings", { target: target.value });
  onPress("options", showMenu);
  onChange(showSettings);
}
