import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "nzc-"));
const path = join(folder, "sum.nz");
const source = "def down(n):\n    if n < 2:\n        return n\n    rest = down(n - 1)\n    return n + rest\n\n\nlow = -int(input())\nprint('<b>', down(-low))\n";
let server, address, browser, page;

before(async () => {
  server = spawn(process.env.NZC ?? "../../../build/nzc", ["ide", path, "--no-open"]);
  address = String(await once(server.stdout, "data")).trim();
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
});

beforeEach(async () => {
  writeFileSync(path, source);
  await page?.close();
  page = await browser.newPage();
  page.setDefaultTimeout(15000);
  await page.goto(address);
  await shows("#size", "of 524,288 bytes");
});

after(async () => {
  await browser.close();
  server.kill();
  rmSync(folder, { recursive: true });
});

const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const toggleBreakpoint = (line) => page.locator(".breakpoints .cm-gutterElement").nth(line - 1).click();

async function type(text) {
  await page.click(".cm-content");
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

async function debugGame(breakpoint, text) {
  await type(text);
  await page.selectOption("#target", "click4");
  await toggleBreakpoint(breakpoint);
  await page.click("#debug");
}

test("an error is underlined as it is typed", async () => {
  await type("x = 1\nprint(y)");
  await shows(".cm-lintRange-error", "y");
  await shows("#problems", "Line 2: `y` is not defined");
});

for (const target of ["bf", "click4", "whitespace"]) {
  test(`a program runs on ${target}, and its output stays text`, async () => {
    await page.selectOption("#target", target);
    await page.fill("#input", "4");
    await page.click("#run");
    await shows("#status", "Ended with status 0");
    assert.equal(await page.textContent("#output"), "<b> 10\n");
  });

  test(`a breakpoint on ${target} shows the calls and their variables`, async () => {
    await page.selectOption("#target", target);
    await page.fill("#input", "3");
    await toggleBreakpoint(5);
    await page.click("#debug");
    await shows("#status", "Paused");
    assert.deepEqual(await page.locator("#stack div").allTextContents(), ["down, line 5n = 2rest = 1", "down, line 4n = 3", "<module>, line 9low = -3"]);
    await page.click("#resume");
    await shows("#stack div", "n = 3rest = 3");
    await page.click("#line");
    await shows(".here", "print");
  });
}

test("a game shows its variables", async () => {
  await debugGame(5, "from click4 import *\nx: u8 = 200\nwhile True:\n    x += keys() + 7\n    frame()\n");
  await shows("#stack", "x = 207");
});

test("a game that will be slow says so", async () => {
  await page.selectOption("#target", "click4");
  await type("from click4 import *\na = b = c = 1\nwhile True:\n  frame()\n" + "  a += b - int(keys())\n  b -= c\n  if a < b: c += a\n".repeat(4));
  await shows("#problems", "Warning: the game will be slow");
});

test("an endless loop can be stopped", async () => {
  await type("while True:\n    print(1)");
  await page.click("#run");
  await shows("#output", "1");
  await page.click("#stop");
  await shows("#status", "Stopped");
});

test("the profile is in the margin", async () => {
  await page.fill("#input", "9");
  await page.click("#profile");
  await shows(".shares", /[1-9]\.\d% steps/);
});

test("a game is played with the keys, and downloaded", async () => {
  await page.selectOption("#examples", "raining_cats.nz");
  await shows("#size", "of 4,096 nibbles");
  await page.click("#run");
  await shows("#status", "Running");
  await page.keyboard.down("ArrowLeft");
  const isBasketAtLeft = () => document.getElementById("screen").getContext("2d").getImageData(2, 56, 1, 1).data.join() === "255,218,0,255";
  for (let tries = 0; !(await page.evaluate(isBasketAtLeft)); await page.waitForTimeout(50)) assert.ok(++tries < 300);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.equal(download.suggestedFilename(), "raining_cats.png");
  assert.equal(readFileSync(await download.path()).readUInt32BE(16), 64);
  await page.click("#tabs [value=cartridge]");
  await page.hover("#picture", { position: { x: 100, y: 100 } });
  await shows("#pixel", /line \d+/);
});

test("the sprite editor writes into the source", async () => {
  await type('s = sprite("12 34")');
  await page.click("#tabs [value=sprite]");
  await page.click("#drawing", { position: { x: 300, y: 10 } });
  await shows(".cm-content", '"1f 34"');
});

test("unsaved work survives a reload, and a changed file is not overwritten unasked", async () => {
  await type("print(42)");
  await page.reload();
  await shows(".cm-content", "print(42)");
  writeFileSync(path, "# theirs");
  await page.click("#save");
  await shows("#status", "Not saved");
  assert.equal(readFileSync(path, "utf8"), "# theirs");
  page.once("dialog", (dialog) => dialog.accept());
  await page.click("#save");
  await shows("#status", /^Saved/);
  assert.equal(readFileSync(path, "utf8"), "print(42)");
});

test("a file keeps its line ends", async () => {
  writeFileSync(path, "x = 7\r\nprint(x)\r\n");
  await page.reload();
  await shows(".cm-content", "x = 7");
  await type("x = 8\nprint(x)\n");
  await page.click("#save");
  await shows("#status", /^Saved/);
  assert.equal(readFileSync(path, "utf8"), "x = 8\r\nprint(x)\r\n");
});

test("a game that recurs shows its calls", async () => {
  await debugGame(5, "from click4 import *\ndef down(n):\n    if n:\n        down(n - 1)\n    play(n)\ndown(int(keys()) + 1)\n");
  await shows("#status", "Paused");
  assert.deepEqual(await page.locator("#stack div").allTextContents(), ["down, line 5n = 0", "down, line 4n = 1", "<module>, line 6"]);
});

test("only its own page can use the server", async () => {
  const { origin, host, hash } = new URL(address);
  const statusWith = async (changes) => {
    const headers = { Host: host, Origin: origin, "X-Token": hash.slice(1), ...changes };
    const [response] = await once(request(`${origin}/api/open`, { method: "POST", headers, agent: false }).end("{}"), "response");
    return response.resume().statusCode;
  };
  assert.equal(await statusWith({}), 200);
  for (const changes of [{ "X-Token": "0" }, { Origin: "http://example.test" }, { Host: "example.test" }]) assert.equal(await statusWith(changes), 403);
});
