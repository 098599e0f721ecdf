export const byId = <Type extends HTMLElement = HTMLButtonElement>(id: string) => document.getElementById(id) as Type;

/** Strings among the children stay text. */
export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function say(message: string): void {
  byId("status").textContent = message;
}

export function choose(button: Element): void {
  for (const sibling of button.parentElement?.children ?? []) sibling.classList.toggle("chosen", sibling === button);
}

export function showTab(name: string): void {
  choose(document.querySelector(`#tabs [value=${name}]`) as Element);
  for (const panel of document.querySelectorAll<HTMLElement>("[data-tab]")) panel.hidden = panel.dataset.tab !== name;
}

export function download(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
