// tests/debugger compares the debugger's lines and values with CPython's. These are about what the page makes of them.
import assert from "node:assert/strict";
import { projectFile, sum } from "./server.js";
import { scenario } from "./tab.js";

const binary = "def f(n):\n    if n == 0:\n        return ''\n    return f(n // 2) + str(n % 2)\n\n\nprint(f(5))\n";

scenario("a breakpoint shows the calls and their variables, on every target", { "binary.nz": binary }, async (tab) => {
  await tab.toggleBreakpoint(3);
  for (const target of ["bf", "whitespace", "click4"]) {
    await tab.chooseTarget(target);
    assert.equal(await tab.step("debug"), "return ''");
    assert.deepEqual(await tab.stack(), [["f, line 3", "n = 0"], ["f, line 4", "n = 1"], ["f, line 4", "n = 2"], ["f, line 4", "n = 5"], ["<module>, line 7"]]);
    await tab.press("resume");
    await tab.shows("#status", "Ended with status 0");
    assert.equal(await tab.page.textContent("#output"), "101\n");
  }
});

const values = "class P:\n    def __init__(self):\n        self.x = [1.5]\n\n\nd = {'<b>': (1, None)}\np = P()\nbig = 3 ** 50\nprint(d['<b>'][2 - len(d) * 2] // (len(d) - 1))\n";

scenario("values are text, integers are those of the build, and an error keeps its stack", { "values.nz": values }, async (tab) => {
  await tab.setOption("contest", true);
  await tab.step("debug");
  await tab.press("resume");
  await tab.shows("#status", "ZeroDivisionError on line 9");
  assert.deepEqual(await tab.stack(), [["<module>, line 9", "d = {'<b>': (1, None)}", "p = P(x=[1.5])", `big = ${3n ** 50n}`]]);
});

const missingKey = "import sys\nd = {1: 2}\nprint('d is', d, file=sys.stderr)\nprint(d[int(input())])\n";

scenario("Debug shows standard error at once, and an error has its line and message there and in Machine", { "a.nz": missingKey }, async (tab) => {
  await tab.page.fill("#input", "5");
  await tab.toggleBreakpoint(4);
  for (const mode of ["debug", "machine"]) {
    await tab.step(mode);
    if (mode === "debug") assert.equal(await tab.page.textContent("#errors"), "d is {1: 2}\n");
    await tab.toggleBreakpoint(4);
    await tab.press("resume");
    await tab.shows("#status", "KeyError on line 4");
    await tab.shows("#errors", "KeyError: 5");
    await tab.toggleBreakpoint(4);
  }
});

scenario("Step goes into a call, Over goes past one, and Out leaves it", { "sum.nz": sum }, async (tab) => {
  await tab.page.fill("#input", "3");
  assert.equal(await tab.step("debug"), "def down(n):");
  await tab.step("over");
  await tab.step("over");
  assert.equal(await tab.step("line"), "if n < 2:");
  assert.equal(await tab.step("over"), "rest = down(n - 1)");
  assert.equal(await tab.step("line"), "if n < 2:");
  assert.equal(await tab.step("out"), "return n + rest");
  assert.deepEqual((await tab.stack())[0], ["down, line 5", "n = 3", "rest = 3"]);
});

scenario("lines that are added during a pause move the mark and the breakpoints", { "a.nz": "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n" }, async (tab) => {
  await tab.toggleBreakpoint(2);
  await tab.step("debug");
  await tab.page.click(".cm-content");
  await tab.keyboard.press("Control+Home");
  await tab.keyboard.insertText("# one\n# two\n");
  assert.equal(await tab.page.textContent(".here"), "b = 2");
  assert.equal(await tab.step("line"), "c = 3");
  await tab.toggleBreakpoint(7);
  assert.equal(await tab.step("resume"), "e = 5");
  assert.equal((await tab.stack())[0][0], "<module>, line 7");
});

scenario("the debugger follows a call into a file beside the program", { "main.nz": "from helper import twice\nprint(twice(4))\n", "helper.py": "def twice(n):\n    return 2 * n\n" }, async (tab) => {
  await tab.toggleBreakpoint(2);
  await tab.step("debug");
  await tab.step("line");
  assert.deepEqual((await tab.stack())[0], ["twice, helper.py, line 2", "n = 4"]);
  await tab.shows("#stack", "return 2 * n");
});

scenario("a breakpoint on the first instruction of assembly stops there", { "a.cs4": "set r1 7\n@again\ninc r1\njmp @again\n" }, async (tab) => {
  await tab.toggleBreakpoint(1);
  await tab.toggleBreakpoint(3);
  assert.equal(await tab.step("debug"), "set r1 7");
  for (const value of [7, 8]) {
    assert.equal(await tab.step("resume"), "inc r1");
    await tab.shows("#registers .variable", `r1 = ${value}`);
  }
});

scenario("Machine steps through the compiled program, on every target", { "sum.nz": sum }, async (tab) => {
  await tab.page.fill("#input", "3");
  await tab.toggleBreakpoint(4);
  for (const target of ["bf", "whitespace", "click4"]) {
    await tab.chooseTarget(target);
    assert.equal(await tab.step("machine"), "rest = down(n - 1)");
    const [before] = await tab.texts("#registers .variable");
    await tab.step("instruction");
    assert.notEqual((await tab.texts("#registers .variable"))[0], before);
  }
});

scenario("a game with a full cartridge shows its variables, and is played between pauses", { "cats.nz": projectFile("examples/raining_cats.nz") }, async (tab) => {
  await tab.step("debug");
  await tab.press("resume");
  await tab.keyboard.down("ArrowLeft");
  await tab.waitForPixel(2, 56, [255, 218, 0]);
  await tab.step("pause");
  await tab.shows("#stack .variable", /^score = \d+$/);
});

scenario("the debugger runs a game's assembly", { "a.nz": 'from click4 import *\nasm("set r0 9\\nset r1 0\\nset r2 3\\nset r3 5\\nset r4 0\\nsave")\nseen = peek(3, 80)\nframe()\n' }, async (tab) => {
  await tab.toggleBreakpoint(4);
  await tab.step("debug");
  assert.deepEqual(await tab.stack(), [["<module>, line 4", "seen = 9"]]);
});
