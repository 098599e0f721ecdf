import assert from "node:assert/strict";
import { projectFile, sum } from "./server.js";
import { scenario } from "./tab.js";

const yellow = [255, 218, 0];
const red = [255, 0, 0];

scenario("a program runs on every target, and its output stays text", { "sum.nz": sum }, async (tab) => {
  for (const target of ["bf", "click4", "whitespace"]) {
    await tab.chooseTarget(target);
    assert.equal(await tab.run("4"), "<b> 10\n");
  }
});

scenario("an endless loop can be stopped, and still has a profile", { "a.nz": "n = 0\nwhile True:\n    n = (n * 7 + 1) % 1000\n    if n == 8: print(n)\n" }, async (tab) => {
  await tab.press("profile");
  await tab.shows("#output", "8");
  await tab.press("stop");
  await tab.shows("#status", "Stopped");
  await tab.shows(".shares", /[1-9]\d\.\d% time/);
});

scenario("a game has a profile", { "snake.nz": projectFile("examples/snake.nz") }, async (tab) => {
  await tab.press("profile");
  await tab.shows(".shares", /[1-9]\.\d% time/);
});

// The page grants a game its ticks, so the kind of program shows in what is asked and answered, with no clock.
scenario("the kind of program decides its speed, whatever the input", { "a.nz": "from click4 import *\nwhile True:\n    frame()\n" }, async (tab) => {
  await tab.page.fill("#input", "left over");
  const firstStretch = tab.page.waitForResponse(/advance/);
  await tab.press("run");
  const response = await firstStretch;
  const longestInstruction = 5;
  assert.ok((await response.json()).steps <= response.request().postDataJSON().ticks + longestInstruction);
  await tab.press("stop");

  // At the console's speed this would take over an hour.
  await tab.type("total = 0\nfor n in range(5001):\n    total = (total + n) % 1000\nprint(total)\n");
  assert.equal(await tab.run(), `${((5000 * 5001) / 2) % 1000}\n`);
  assert.ok(await tab.page.isHidden("#screen"));
});

scenario("an error marks its line, and its advice names a control", { "a.nz": "import sys\nn = int(input())\nprint('n is', n, file=sys.stderr)\nprint(n * n)\n" }, async (tab) => {
  await tab.run("100000");
  assert.equal(await tab.page.textContent(".failed"), "print(n * n)");
  await tab.shows("#errors", /n is 100000\n[^]*line 4[^]*OverflowError[^]*try “Integer bits: 64” in Options/);
  await tab.setOption("int-bits", "64");
  assert.equal(await tab.run("100000"), "10000000000\n");
});

scenario("an error in a game marks its line", { "a.nz": "from click4 import *\nframe()\nplay(6 // keys())\n" }, async (tab) => {
  await tab.press("run");
  await tab.shows("#status", "ZeroDivisionError on line 3");
  assert.equal(await tab.page.textContent(".failed"), "play(6 // keys())");
});

scenario("output that is cut says so, and can be had whole", { "a.nz": "for n in range(30000):\n    print(n)\n" }, async (tab) => {
  const whole = Array.from({ length: 30000 }, (_, n) => `${n}\n`).join("");
  const shown = await tab.run();
  assert.ok(shown.startsWith("0\n1\n") && shown.endsWith("29999\n"));
  await tab.shows("#cut", `${(whole.length - 100_000).toLocaleString("en")} characters`);
  assert.equal(String((await tab.download("whole")).bytes), whole);
});

const samples = { "a.nz": "n = int(input())\nwhile n == 4:\n    pass\nprint(12 // n)\n", "test/1.in": "2\n", "test/1.out": "6\n", "test/2.in": "3\n", "test/2.out": "5\n", "test/3.in": "0\n", "test/3.out": "0\n" };

scenario("each sample gets a verdict", samples, async (tab) => {
  await tab.setOption("time-limit", "0.5");
  await tab.showTab("samples");
  await tab.press("read-samples");
  await tab.shows(".sample", "Sample 3");
  await tab.press("add-sample");
  await tab.keyboard.type("4");
  for (const target of ["bf", "click4"]) {
    await tab.chooseTarget(target);
    await tab.press("judge");
    await tab.shows("#score", "1 of 4 accepted");
    assert.deepEqual(await tab.texts(".verdict span"), ["accepted", "wrong answer", "error", "too slow"]);
  }
  await tab.shows(".sample pre", /expected +5\s+printed +4/);
});

scenario("a wrong option is named by its control", { "sum.nz": sum }, async (tab) => {
  await tab.setOption("max-size", "many");
  await tab.shows("#problems", "“Size limit” in Options needs a positive number");
});

scenario("a change to an imported file is seen", { "main.nz": "from helper import word\nprint(word)\n", "helper.py": "word = 'old'\n" }, async (tab, server) => {
  assert.equal(await tab.run(), "old\n");
  server.write("helper.py", "word = missing\n");
  await tab.page.reload();
  await tab.shows("#problems", "helper.py, line 1: `missing` is not defined");
  server.write("helper.py", "word = 'new'\n");
  assert.equal(await tab.run(), "new\n");
});

scenario("the file imports from the folders of -I", { "main.nz": "from helper import word\nprint(word)\n", "lib/helper.py": "word = 'far'\n" }, async (tab, server) => {
  await tab.shows("#problems", "helper");
  await server.kill();
  await server.start("main.nz", "-I", "lib");
  assert.equal(await (await tab.another()).run(), "far\n");
});

// One red pixel.
const dot = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC", "base64");

scenario("a sprite is read from beside the program", { "a.nz": "from click4 import *\ndraw(sprite('dot.png'), 5, 6)\nframe()\n", "dot.png": dot }, async (tab) => {
  await tab.press("run");
  await tab.waitForPixel(5, 6, red);
});

scenario("a game is played with the keys, downloaded and explored", {}, async (tab, server) => {
  await tab.openExample("raining_cats.nz");
  await tab.press("run");
  await tab.shows("#status", "Running");
  await tab.keyboard.down("ArrowLeft");
  await tab.waitForPixel(2, 56, yellow);
  server.write("cats.nz", projectFile("examples/raining_cats.nz"));
  assert.deepEqual(await tab.download("download"), { name: "raining_cats.png", bytes: server.command("cats.nz", "--target=click4", "-o", "-") });
  await tab.showTab("cartridge");
  await tab.page.hover("#picture", { position: { x: 100, y: 100 } });
  await tab.shows("#pixel", /^\d+: \w+.* · /);
});

// No compiler can shorten assembly.
const tooLarge = `from click4 import *\nasm("${"nop\\n".repeat(5000)}")\nfill(0, 0, 4, 4, 3)\nwhile True:\n    frame()\n`;

scenario("a game that is too large runs, marked as such, with the cost of each line", { "a.nz": tooLarge }, async (tab) => {
  await tab.press("run");
  await tab.waitForPixel(1, 1, yellow);
  await tab.shows("#caption", "Too large for a cartridge");
  await tab.shows(".shares", /\d+ nibbles/);
  assert.equal(await tab.page.getAttribute("#download", "aria-disabled"), "true");
});

scenario("the menu says which examples fit a cartridge, and one that does not gets a table", {}, async (tab) => {
  await tab.chooseTarget("click4");
  assert.match(await tab.run("10"), /7/);
  await tab.press("examples");
  await tab.shows("#example-list button:has-text('primes.nz')", "fits click4");
  await tab.shows("#example-list button:has-text('shortest_paths.py')", "too large for click4");
  await tab.page.click("#example-list button:has-text('shortest_paths.py')");
  await tab.shows("#problems table", "nibbles");
  await tab.press("run");
  await tab.shows("#status", "too large to run");
  assert.equal(await tab.page.textContent("#output"), "");
});

scenario("a cartridge is played and explored, and never written", { "cats.png": projectFile("tests/runtime/cartridges/raining_cats.png") }, async (tab, server) => {
  await tab.shows(".cm-content", ";; 0");
  await tab.press("run");
  await tab.shows("#status", "Running");
  await tab.keyboard.down("ArrowLeft");
  await tab.waitForPixel(2, 56, yellow);
  await tab.showTab("cartridge");
  await tab.page.hover("#picture", { position: { x: 2, y: 2 } });
  await tab.shows(".here", /;; 0$/);
  await tab.type("junk");
  await tab.keyboard.press("Control+s");
  assert.deepEqual((await tab.download("download")).bytes, server.read("cats.png"));
  assert.deepEqual(server.read("cats.png"), projectFile("tests/runtime/cartridges/raining_cats.png"));
});

scenario("finished text programs are opened, run, profiled and stepped", { "sum.nz": sum }, async (tab, server) => {
  for (const [target, name] of [["bf", "sum.bf"], ["whitespace", "sum.ws"], ["click4", "sum.png"]]) {
    await tab.page.setInputFiles("#chooser", { name, mimeType: "application/octet-stream", buffer: server.command("sum.nz", `--target=${target}`, "-o", "-") });
    await tab.shows("#name", name);
    assert.equal(await tab.run("4"), "<b> 10\n");
    await tab.press("profile");
    await tab.shows(".shares", "% time");
    await tab.step("debug");
    await tab.shows("#registers", "pc = 0");
  }
});

scenario("a fault in a finished program marks its line", { "left.bf": "++++++++[>++++++++<-]>+.\n<<\n+.\n" }, async (tab) => {
  for (const button of ["run", "resume"]) {
    if (button === "resume") await tab.step("debug");
    await tab.press(button);
    await tab.shows("#status", "Stopped on line 2");
    await tab.shows("#errors", "left.bf:2:2: error: the head moved left of cell 0");
    await tab.shows("#output", "A");
    assert.equal(await tab.page.textContent(".failed"), "<<");
  }
});

scenario("a finished program that is not well formed says where", { "open.bf": "+\n+[\n" }, async (tab) => {
  await tab.shows("#problems", "Line 2: this `[` has no `]`");
});

scenario("a file that cannot be opened says why, and the page still works", { "broken.png": "not a picture" }, async (tab) => {
  await tab.shows("#status", /Cannot open the file: broken.png/);
  assert.match(await tab.run("10"), /7/);
});
