import assert from "node:assert/strict";
import { sum } from "./server.js";
import { scenario } from "./tab.js";

scenario("an error is underlined as it is typed, after an emoji too", {}, async (tab) => {
  await tab.type('x = 1\nprint("😀é😀", missing, x)');
  await tab.shows("#problems", "Line 2: `missing` is not defined");
  assert.deepEqual(await tab.texts(".cm-lintRange-error"), ["missing"]);
});

scenario("the page fits 640 pixels", { "sum.nz": sum }, async (tab) => {
  await tab.page.fill("#input", "3");
  await tab.step("debug");
  assert.ok((await tab.page.locator("#editor").boundingBox()).width > 600);
  const isOutside = (control) => control.getBoundingClientRect().right > innerWidth;
  for (const control of await tab.page.locator("button, select, textarea").all()) assert.ok(!(await control.evaluate(isOutside)));

  await tab.openExample("snake.nz");
  await tab.press("run");
  await tab.shows("#status", "Running");
  const [screen, panels] = [await tab.page.locator("#screen").boundingBox(), await tab.page.locator("#panels").boundingBox()];
  assert.ok(screen.y >= panels.y && screen.y + screen.height <= panels.y + panels.height, "the whole screen shows");
}, { viewport: { width: 640, height: 800 } });

scenario("the keyboard alone picks an example, indents, sets a breakpoint and steps", {}, async (tab) => {
  const { keyboard, page } = tab;
  const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.className);
  const tabTo = async (name) => {
    for (let tries = 0; !(await focused()).includes(name); await keyboard.press("Tab")) assert.ok(++tries < 40, `no way to ${name}`);
  };
  await tabTo("examples");
  await keyboard.press("Enter");
  await keyboard.press("ArrowDown");
  await keyboard.press("ArrowDown");
  assert.equal(await page.textContent("#name"), "primes.nz", "an arrow must only move");
  const chosen = await page.textContent("#example-list :focus span");
  await keyboard.press("Enter");
  await tab.shows("#name", chosen);
  await page.keyboard.press("Enter");
  while ((await page.textContent("#example-list :focus span")) !== "primes.nz") await keyboard.press("ArrowDown");
  await keyboard.press("Enter");

  await tabTo("cm-content");
  await keyboard.press("Control+a");
  await keyboard.insertText("for n in range(3):\nprint(n)");
  await keyboard.press("Tab");
  assert.equal(await tab.source(), "for n in range(3):\n    print(n)");
  await keyboard.press("F9");
  await keyboard.press("F8");
  await tab.shows("#stack", "n = 0");
  await keyboard.press("F8");
  await tab.shows("#stack", "n = 1");

  await keyboard.press("Escape");
  await tabTo("over");
  for (const line of ["for n", "print(n)"]) {
    await keyboard.press("Enter");
    await tab.shows(".here", line);
    await tab.paused();
    assert.equal(await focused(), "over");
  }
});

/** The ratio of WCAG, of which text needs 4.5. */
function contrastOf(control) {
  const luminance = (colour) => {
    const [red, green, blue] = colour.match(/\d+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const { color, backgroundColor, backgroundImage } = getComputedStyle(control);
  const ratio = luminance(color) / luminance(backgroundColor);
  return backgroundImage === "none" ? Math.max(ratio, 1 / ratio) : 0;
}

scenario("Find can be read in the dark theme", {}, async (tab) => {
  await tab.page.click(".cm-content");
  await tab.keyboard.press("Control+f");
  const controls = await tab.page.locator(".cm-search :is(.cm-button, .cm-textfield)").all();
  assert.ok(controls.length > 2);
  for (const control of controls) assert.ok((await control.evaluate(contrastOf)) > 4.5);
}, { colorScheme: "dark" });

async function openSprite(tab, source) {
  await tab.type(source);
  await tab.keyboard.press("ArrowLeft");
  await tab.showTab("sprite");
  return tab.page.locator("#drawing").boundingBox();
}

scenario("the sprite editor takes every form of string", {}, async (tab) => {
  const forms = ['"12 3X"', "'12 3X'", "'''\n    12\n    3X\n'''", 'r"""12 3X"""', '"12\\n3X"', '\n    "12 "  # top\n    \'3X\',\n', '"""\\\n12\n3X"""', 'picture="12\\t" + "\\x33X"', 'f"12 3X"'];
  for (const form of forms) {
    const { width, height } = await openSprite(tab, `s = click4.sprite(${form.replace("X", "4")})`);
    await tab.page.click("#drawing", { position: { x: width - 3, y: height - 3 } });
    assert.equal(await tab.source(), `s = click4.sprite(${form.replace("X", "f")})`);
  }
});

scenario("a quick stroke is drawn whole, and undone whole", {}, async (tab) => {
  const { x, y, width } = await openSprite(tab, 's = sprite("........ ........")');
  await tab.page.mouse.move(x + 2, y + 2);
  await tab.page.mouse.down();
  await tab.page.mouse.move(x + width + 30, y + 2);
  await tab.page.mouse.up();
  assert.equal(await tab.source(), 's = sprite("ffffffff ........")');
  await tab.keyboard.press("ArrowDown");
  await tab.keyboard.press("Space");
  assert.equal(await tab.source(), 's = sprite("ffffffff .......f")');
  await tab.keyboard.press("Control+z");
  await tab.press("undo");
  assert.equal(await tab.source(), 's = sprite("........ ........")');
});

/** Records the samples that reach the audio output, by listening to whatever is connected to it. */
function recordAudio() {
  window.recording = { blocks: [] };
  const connect = AudioNode.prototype.connect;
  let microphone;
  AudioNode.prototype.connect = function (destination) {
    if (destination instanceof AudioDestinationNode) {
      if (!microphone) {
        microphone = this.context.createScriptProcessor(4096, 1, 1);
        microphone.onaudioprocess = ({ inputBuffer }) => window.recording.blocks.push([...inputBuffer.getChannelData(0)]);
        connect.call(microphone, destination);
        window.recording.rate = this.context.sampleRate;
      }
      connect.call(this, microphone);
    }
    return connect.call(this, destination);
  };
}

/** In semitones above the A of 440 Hz, from the crossings of zero. Null for silence. */
function noteOf(samples, rate) {
  if (Math.max(...samples) < 0.001) return null;
  const crossings = samples.flatMap((sample, index) => (samples[index - 1] < 0 && sample >= 0 ? [index] : []));
  return Math.round(12 * Math.log2((rate * (crossings.length - 1)) / (crossings.at(-1) - crossings[0]) / 440)) + 0;
}

const tune = "from click4 import *\nplay(Note.A)\nplay(Note.REST)\nplay(Note.E)\nwhile True:\n    frame()\n";

scenario("the notes of a game reach the audio output, in order", { "tune.nz": tune }, async (tab) => {
  await tab.press("run");
  await tab.until(() => window.recording.blocks.length * 4096 > 2.2 * window.recording.rate);
  const { blocks, rate } = await tab.page.evaluate(() => window.recording);
  // A block in which a note starts or ends may have any pitch.
  const steady = blocks.map((block) => noteOf(block, rate)).filter((note, index, notes) => note === notes[index - 1]);
  const heard = steady.filter((note, index) => note !== (steady[index - 1] ?? null));
  assert.deepEqual(heard, [0, null, 7, null]);
  assert.ok(Math.max(...blocks.map((block) => Math.max(...block))) > 0.1);
}, { initScript: recordAudio });
