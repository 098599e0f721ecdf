import { byId, moveFocusWith } from "./dom";

const tabs = [...byId("tabs").querySelectorAll("button")];

export function showTab(name: string): void {
  for (const tab of tabs) tab.setAttribute("aria-selected", String(tab.value === name));
  for (const panel of document.querySelectorAll<HTMLElement>("[data-tab]")) panel.hidden = panel.dataset.tab !== name;
}

export function setUpTabs(): void {
  for (const tab of tabs) tab.onclick = () => showTab(tab.value);
  moveFocusWith(byId("tabs"), "ArrowLeft", "ArrowRight");
  showTab("console");
}
