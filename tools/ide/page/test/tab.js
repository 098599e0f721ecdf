// The IDE in Chromium, in the words of its user.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { Server } from "./server.js";

let browser;
before(async () => (browser = await chromium.launch({ executablePath: "/usr/bin/chromium" })));
after(() => browser.close());

class Tab {
  constructor(page, server, errors) {
    Object.assign(this, { page, server, errors, keyboard: page.keyboard });
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
    page.on("pageerror", (error) => errors.push(error));
  }

  async load() {
    await this.page.goto(this.server.address);
    await this.shows("#name", /./);
    return this;
  }

  async another() {
    return new Tab(await this.page.context().newPage(), this.server, this.errors).load();
  }

  shows(selector, text) {
    return this.page.locator(selector, { hasText: text }).first().waitFor();
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  async source() {
    return (await this.texts(".cm-line")).join("\n");
  }

  /** Waits for a button to be on. */
  press(id) {
    return this.page.click(`#${id}:not([aria-disabled=true])`);
  }

  async type(text) {
    await this.page.click(".cm-content");
    await this.keyboard.press("Control+a");
    await this.keyboard.insertText(text);
  }

  /** Gives once nzc has answered that it has kept a draft with this text in it. */
  keeps(text) {
    return this.page.waitForResponse((response) => response.url().endsWith("/keep") && response.request().postData().includes(text));
  }

  toggleBreakpoint(line) {
    return this.page.locator(".breakpoints .cm-gutterElement").nth(line - 1).click();
  }

  chooseTarget(name) {
    return this.page.selectOption("#target", name);
  }

  /** `true` ticks a box. */
  async setOption(name, value) {
    await this.press("options");
    const control = this.page.locator(`#option-${name}`);
    if (value === true) await control.check();
    else if (await control.evaluate(({ tagName }) => tagName === "SELECT")) await control.selectOption(value);
    else await control.fill(value);
    await this.keyboard.press("Escape");
  }

  async openExample(name) {
    await this.press("examples");
    await this.page.locator("#example-list button", { hasText: name }).click();
    await this.shows("#name", name);
  }

  showTab(name) {
    return this.page.click(`#tabs [value=${name}]`);
  }

  async run(input = "") {
    await this.page.fill("#input", input);
    await this.press("run");
    await this.shows("#status", /^(Ended|Stopped|\w+Error)/);
    return this.page.textContent("#output");
  }

  paused() {
    return this.page.waitForSelector("#resume[aria-disabled=false]");
  }

  /** Presses the button, and gives the text of the line that the run then pauses at. */
  async step(id) {
    await this.press(id);
    await this.paused();
    return (await this.page.textContent(".here")).trim();
  }

  /** Each frame as its heading and its variables. */
  stack() {
    return this.page.$$eval("#stack .frame", (frames) => frames.map((frame) => [...frame.querySelectorAll("button, .variable")].map((part) => part.textContent)));
  }

  async download(id) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(id)]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  waitForPixel(x, y, colour) {
    const isThere = ([x, y, colour]) => document.getElementById("screen").getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3).join() === colour;
    return this.until(isThere, [x, y, colour.join()]);
  }

  /** The page's policy forbids what `waitForFunction` does. */
  async until(holds, argument) {
    for (let tries = 0; !(await this.page.evaluate(holds, argument)); await this.page.waitForTimeout(50)) assert.ok(++tries < 1200, `never: ${holds}`);
  }
}

/** A test with its own nzc, which is given the first of the files. `options` are those of a browser's context. */
export function scenario(name, files, body, { initScript, ...options } = {}) {
  test(name, async () => {
    const server = new Server(files);
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const errors = [];
    try {
      if (initScript) await context.addInitScript(initScript);
      await server.start(Object.keys(files)[0]);
      await body(await new Tab(await context.newPage(), server, errors).load(), server);
      assert.deepEqual(errors, []);
    } finally {
      await context.close();
      await server.remove();
    }
  });
}
