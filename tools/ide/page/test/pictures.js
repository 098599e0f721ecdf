// Takes the pictures of the IDE for the README and the docs.
import { projectFile } from "./server.js";
import { scenario } from "./tab.js";

const viewport = { width: 1280, height: 720 };
const folder = "../../../docs/pictures";

scenario("a game that is being played", { "raining_cats.nz": projectFile("examples/raining_cats.nz") }, async (tab) => {
  await tab.press("run");
  await tab.shows("#status", /of 1\d\d updates/);
  await tab.page.screenshot({ path: `${folder}/ide.png` });
}, { viewport });

const permutations = `def permute(chosen, rest, found):
    if not rest:
        found["".join(chosen)] = len(found) / 2
        return
    for index, letter in enumerate(rest):
        permute(chosen + [letter], rest[:index] + rest[index + 1:], found)


word = input()
ranks = {}
permute([], word, ranks)
print(ranks)
`;

scenario("a breakpoint in a recursive function", { "permutations.py": permutations }, async (tab) => {
  await tab.page.fill("#input", "cat");
  await tab.toggleBreakpoint(4);
  await tab.step("debug");
  await tab.step("resume");
  await tab.page.screenshot({ path: `${folder}/debugger.png` });
}, { viewport, colorScheme: "dark" });
