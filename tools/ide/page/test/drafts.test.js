import assert from "node:assert/strict";
import { sum } from "./server.js";
import { scenario } from "./tab.js";

const typeAndKeep = (tab, text) => Promise.all([tab.keeps(text), tab.type(text)]);

scenario("the drafts of two tabs survive a crash of nzc", { "sum.nz": sum }, async (first, server) => {
  await typeAndKeep(first, "print(111)");
  const second = await first.another();
  assert.equal(await second.source(), sum);
  await typeAndKeep(second, "print(222)");
  await first.page.reload();
  await first.shows(".cm-content", "print(111)");

  await server.kill();
  await server.start("sum.nz");
  const third = await first.another();
  await third.shows("#status", "Recovered unsaved changes to sum.nz");
  await third.shows("#drafts", "Drafts (1)");
  const fourth = await first.another();
  assert.deepEqual([await third.source(), await fourth.source()].sort(), ["print(111)", "print(222)"]);
  assert.equal(String(server.read("sum.nz")), sum);
});

scenario("the draft of a closed tab is in the menu", { "sum.nz": sum }, async (first) => {
  const second = await first.another();
  await typeAndKeep(second, "print(222)");
  await second.page.close();
  await first.until(async () => (await navigator.locks.query()).held.length === 1);
  await first.page.reload();
  await first.press("drafts");
  await first.page.click("#draft-list .entry");
  await first.shows(".cm-content", "print(222)");
});

scenario("a copy of a tab gets a draft of its own", { "sum.nz": sum }, async (first, server) => {
  await typeAndKeep(first, "print(111)");
  // A window that a page opens starts with a copy of its session storage, as a duplicated tab does.
  const [copy] = await Promise.all([first.page.waitForEvent("popup"), first.page.evaluate(() => void open(location.href))]);
  await copy.locator(".cm-content", { hasText: "print(111)" }).click();
  await Promise.all([copy.waitForResponse((response) => response.request().postData()?.includes("# more")), copy.keyboard.insertText(" # more")]);
  await server.kill();
  await server.start("sum.nz");
  const sources = [await (await first.another()).source(), await (await first.another()).source()];
  assert.deepEqual(sources.sort(), ["print(111)", "print(111) # more"]);
});

scenario("with nzc gone, the page says so and Save downloads", { "sum.nz": sum }, async (tab, server) => {
  await server.kill();
  await tab.type("print(333)");
  await tab.shows("#alert", "no longer being kept");
  assert.equal(String((await tab.download("save")).bytes), "print(333)");
});

const initScript = () => localStorage.setItem("draft", JSON.stringify({ name: "old.nz", text: "print(444)", savedText: "" }));

scenario("a draft of version 0.1.0 is taken over", {}, async (tab) => assert.equal(await tab.source(), "print(444)"), { initScript });

scenario("two tabs debug apart", { "a.nz": "n = int(input())\nn += 1\nn += 1\n" }, async (first) => {
  const second = await first.another();
  for (const [tab, input] of [[first, "10"], [second, "20"]]) {
    await tab.page.fill("#input", input);
    await tab.step("debug");
  }
  for (const tab of [first, second, first]) await tab.step("line");
  assert.deepEqual([await first.stack(), await second.stack()], [[["<module>, line 3", "n = 11"]], [["<module>, line 2", "n = 20"]]]);
});

scenario("a reload keeps the input, target, options and breakpoints", { "sum.nz": sum }, async (tab, server) => {
  await tab.chooseTarget("whitespace");
  await tab.setOption("contest", true);
  await tab.page.fill("#input", "3");
  await tab.toggleBreakpoint(5);
  await tab.page.reload();
  assert.equal(await tab.step("debug"), "return n + rest");
  await tab.press("copy");
  await tab.shows("#status", "Copied");
  const copied = await tab.page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, String(server.command("sum.nz", "--target=whitespace", "--contest", "-o", "-")));
});

scenario("a file that has changed on disk is not overwritten unasked", { "sum.nz": sum }, async (tab, server) => {
  await tab.type("print(42)");
  server.write("sum.nz", "# theirs");
  await tab.press("save");
  await tab.shows("#status", "Not saved");
  assert.equal(String(server.read("sum.nz")), "# theirs");
  tab.page.once("dialog", (dialog) => dialog.accept());
  await tab.press("save");
  await tab.shows("#status", /^Saved/);
  assert.equal(String(server.read("sum.nz")), "print(42)");
});

scenario("a file keeps its line ends", { "a.nz": "x = 7\r\nprint(x)\r\n" }, async (tab, server) => {
  await tab.type("x = 8\nprint(x)\n");
  await tab.keyboard.press("Control+s");
  await tab.shows("#status", /^Saved/);
  assert.equal(String(server.read("a.nz")), "x = 8\r\nprint(x)\r\n");
});
