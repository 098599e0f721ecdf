export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** Strings among the children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A button that is off still takes the focus, which it would lose if it were `disabled`. */
export function enable(id: string, isOn: boolean): void {
  byId(id).setAttribute("aria-disabled", String(!isOn));
}

export function isEnabled(id: string): boolean {
  return byId(id).getAttribute("aria-disabled") !== "true" && !byId(id).closest("[hidden]");
}

export function onPress(id: string, action: () => unknown): void {
  byId(id).onclick = () => isEnabled(id) && action();
}

export function button(className: string, action: () => unknown, ...children: (Node | string)[]): HTMLButtonElement {
  const made = element("button", className, ...children);
  made.onclick = action;
  return made;
}

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

/** Columns of numbers are set to the right. */
export function table(headings: string[], rows: (string | number)[][]): HTMLTableElement {
  const styleOf = (column: number) => (typeof rows[0]?.[column] === "number" ? "amount" : "");
  const cell = (value: string | number, column: number) => element("td", styleOf(column), typeof value === "number" ? formatCount(value) : value);
  const head = element("tr", "", ...headings.map((heading, column) => element("th", styleOf(column), heading)));
  return element("table", "", head, ...rows.map((row) => element("tr", "", ...row.map(cell))));
}

/** Lets two keys move the focus back and forth among the buttons within. */
export function moveFocusWith(container: HTMLElement, backKey: string, forwardKey: string): void {
  container.addEventListener("keydown", (event) => {
    if (event.key !== backKey && event.key !== forwardKey) return;
    event.preventDefault();
    const buttons = [...container.querySelectorAll("button")];
    const next = buttons.indexOf(event.target as HTMLButtonElement) + (event.key === backKey ? -1 : 1);
    buttons.at(next % buttons.length)?.focus();
  });
}

export function say(message: string): void {
  byId("status").textContent = message;
}

/** Stays at the top of the page until it is called with nothing. */
export function warn(message = ""): void {
  byId("alert").textContent = message;
  byId("alert").hidden = !message;
}

export function download(name: string, ...contents: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(contents));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
