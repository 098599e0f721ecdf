// The page of --emit=html in Chromium, against nzc's own interpreter. The tests give the page its time.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { chromium } = createRequire(join(root, "tools/ide/page/"))("playwright-core");
const binary = process.env.NZC ?? join(root, "build/nzc");
const folder = mkdtempSync(join(tmpdir(), "nzc-"));
const nzc = (...words) => execFileSync(binary, words, { cwd: folder, stdio: "pipe", timeout: 120_000 });
const arrows = { up: "ArrowUp", right: "ArrowRight", down: "ArrowDown", left: "ArrowLeft" };
const showsKeys = "from click4 import *\nwhile True:\n  fill(0, 0, 1, 1, keys())\n  frame()\n";
/** From the console's palette. */
const colours = { none: [31, 31, 31], up: [255, 0, 0], right: [255, 109, 0], "up+right": [255, 218, 0], left: [0, 255, 255] };
let browser, page, troubles;

before(async () => {
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
});

afterEach(async () => {
  await page?.context().close();
  assert.deepEqual(troubles ?? [], []);
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs in the page, before its own script. */
function takeOverTime() {
  let waiting, updates = 0;
  globalThis.requestAnimationFrame = (callback) => (waiting = callback);
  globalThis.runUpdates = (count) => {
    for (const end = updates + count; updates <= end; ++updates) waiting((updates * 1000) / 30);
    --updates;
  };
  const resume = AudioContext.prototype.resume;
  AudioContext.prototype.resume = function () {
    return (globalThis.audioHasStarted = resume.call(this));
  };
  globalThis.voices = [];
  const setCurve = AudioParam.prototype.setValueCurveAtTime;
  AudioParam.prototype.setValueCurveAtTime = function (curve, start, seconds) {
    globalThis.voices.push({ pitch: curve[0], start });
    return setCurve.call(this, curve, start, seconds);
  };
}

async function open(file, { hasOwnTime = false, ...device } = {}) {
  nzc(file, "--emit=html", "-o", "page.html");
  await page?.context().close();
  page = await (await browser.newContext(device)).newPage();
  const address = pathToFileURL(join(folder, "page.html")).href;
  troubles = [];
  page.on("request", (request) => request.url() === address || troubles.push(request.url()));
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  if (!hasOwnTime) await page.addInitScript(takeOverTime);
  await page.goto(address);
}

function write(name, contents) {
  writeFileSync(join(folder, name), contents);
  return name;
}

const runUpdates = (count) => page.evaluate((count) => globalThis.runUpdates(count), count);
const screen = () => page.evaluate(() => [...document.querySelector("canvas").getContext("2d").getImageData(0, 0, 64, 64).data].join());

async function assertHeld(keys) {
  await runUpdates(20); // A game may need half a second to start.
  assert.deepEqual((await screen()).split(",", 3).map(Number), colours[keys]);
}

async function screenOfInterpreter(file, script) {
  const ticks = 4096 * script.reduce((sum, step) => sum + Number(step.split(":")[1]), 0);
  nzc("run", file, "--keys", script.join(" "), `--ticks=${ticks}`, "--screenshot=screen.png");
  return page.evaluate(async (bytes) => {
    const canvas = new OffscreenCanvas(64, 64).getContext("2d");
    canvas.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...canvas.getImageData(0, 0, 64, 64).data].join();
  }, [...readFileSync(join(folder, "screen.png"))]);
}

async function playAndCompare(file, script) {
  await open(file);
  const seen = new Set();
  for (const [index, step] of script.entries()) {
    const [names, count] = step.split(":");
    const keys = names.split("+").flatMap((name) => arrows[name] ?? []);
    for (const key of keys) await page.keyboard.down(key);
    await runUpdates(Number(count));
    for (const key of keys) await page.keyboard.up(key);
    const shown = await screen();
    assert.ok(shown === (await screenOfInterpreter(file, script.slice(0, index + 1))), `${file} differs after step ${index}`);
    seen.add(shown);
  }
  assert.ok(seen.size > 1, `nothing moves in ${file}`);
}

test("games draw what they draw in the interpreter", async () => {
  for (const name of ["breakout", "snake", "raining_cats", "mixed_game"]) {
    copyFileSync(join(root, "tests/runtime/cartridges", `${name}.png`), join(folder, `${name}.png`));
    await playAndCompare(`${name}.png`, ["none:3", "none:20", "up:5", "left:17", "up+right:33", "down:9", "none:200"]);
  }
});

test("so does code that wraps, changes itself and draws past the edges", async () => {
  // Random cells, with many instructions that draw and no jumps to get stuck in.
  let seed = 1;
  const cell = () => [0, 1, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 12, 14, 15][((seed = (seed * 48271) % 2147483647) >> 8) & 15];
  for (const round of [1, 2]) {
    nzc(write(`noise${round}.cs4`, Array.from({ length: 4096 }, () => `data ${cell()}\n`).join("")));
    await playAndCompare(`noise${round}.png`, ["none:2", "left+up:3", "right:9"]);
  }
});

test("it runs by itself, and takes letters", { timeout: 60_000 }, async () => {
  await open(write("keys.nz", showsKeys), { hasOwnTime: true });
  await page.keyboard.down("w");
  while (!(await screen()).startsWith(colours.up.join())) await page.waitForTimeout(50);
});

test("two fingers hold two buttons, and one can slide", async () => {
  await open(write("keys.nz", showsKeys), { hasTouch: true, isMobile: true, viewport: { width: 360, height: 640 } });
  const session = await page.context().newCDPSession(page);
  async function touch(type, ...names) {
    const boxes = await Promise.all(names.map((name) => page.getByRole("button", { name }).boundingBox()));
    for (const box of boxes) assert.ok(box.width >= 44 && box.x + box.width <= 360 && box.y + box.height <= 640);
    const touchPoints = boxes.map((box, id) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2, id }));
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await page.screenshot(); // A move arrives only with the next picture.
  }
  await touch("touchStart", "Up", "Right");
  await assertHeld("up+right");
  await touch("touchEnd");
  await assertHeld("none");
  await touch("touchStart", "Right");
  await touch("touchMove", "Left");
  await assertHeld("left");
});

test("notes are queued one after another, unless the sound is off", async () => {
  const source = "from click4 import *\nwhile True:\n  if pressed():\n    play(Note.A)\n    play(Note.REST)\n    play(Note.E)\n  frame()\n";
  await open(write("notes.nz", source));
  await runUpdates(3);
  await page.keyboard.press("ArrowUp");
  await page.evaluate(() => globalThis.audioHasStarted);
  await runUpdates(5);
  const voices = await page.evaluate(() => globalThis.voices);
  assert.deepEqual(voices.map((voice) => Math.round(voice.pitch)), [440, 659]);
  assert.ok(voices[1].start - voices[0].start > 0.999);
  await page.getByRole("button", { name: "Sound" }).dispatchEvent("click");
  await page.keyboard.press("ArrowUp");
  await runUpdates(5);
  assert.equal(await page.evaluate(() => globalThis.voices.length), 2);
});

test("the name of the file stays text", async () => {
  const name = `<b onclick="x">'&amp; @@script@@ <!-- é`;
  await open(write(`${name}.nz`, showsKeys));
  assert.equal(await page.title(), name);
  assert.equal(await page.locator("h1").textContent(), name);
  await assertHeld("none");
});

test("a game that does not fit leaves the old page", () => {
  nzc(write("fits.nz", showsKeys), "--emit=html");
  const before = readFileSync(join(folder, "fits.html"), "utf8");
  const failed = spawnSync(binary, ["fits.nz", "--emit=html", "--max-size=9"], { cwd: folder, encoding: "utf8" });
  assert.equal(failed.status, 1);
  assert.match(failed.stderr, /the program takes/);
  assert.equal(readFileSync(join(folder, "fits.html"), "utf8"), before);
});
