import { byId, isEnabled } from "./dom";

/** Each key presses the first of its buttons that is on. */
const shortcuts: Record<string, string[]> = {
  "Ctrl+s": ["save"],
  "Ctrl+Enter": ["run"],
  F7: ["line"],
  "Shift+F7": ["out"],
  F8: ["resume", "pause", "debug"],
  "Shift+F8": ["stop"],
  F10: ["over", "instruction"],
};

export function setUpShortcuts(): void {
  const press = (event: KeyboardEvent) => {
    const buttons = shortcuts[(event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey ? "Shift+" : "") + event.key];
    if (!buttons || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    const id = buttons.find(isEnabled);
    if (id) byId(id).click();
  };
  // The editor has its own uses for some of them.
  addEventListener("keydown", press, { capture: true });
}
