// The main path in Debian's Firefox. Playwright drives only a Firefox of its own, so this uses Puppeteer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { Server, sum } from "./server.js";

async function editRunDebugAndPlay(page, server) {
  const until = async (holds, ...values) => {
    for (let tries = 0; !(await page.evaluate(holds, ...values)); await setTimeout(50)) assert.ok(++tries < 1200, `never: ${values.join(" ") || holds}`);
  };
  const shows = (selector, text) => until((selector, text) => document.querySelector(selector)?.textContent.includes(text), selector, text);
  const pressWithControl = async (key) => {
    await page.keyboard.down("Control");
    await page.keyboard.press(key);
    await page.keyboard.up("Control");
  };

  await page.goto(server.address);
  await shows("#size", "of 524,288 bytes");
  await page.click(".cm-content");
  await pressWithControl("End");
  await page.keyboard.type("done = lo");
  await shows("#problems", "`lo` is not defined");
  await page.keyboard.type("w ");
  await page.keyboard.press("F9");
  await page.type("#input", "4");
  await page.click("#run");
  await shows("#output", "<b> 10");

  await page.reload();
  await shows("#name", "sum.nz •");
  await page.click("#debug");
  await shows("#stack", "<module>, line 10low = -4");
  await pressWithControl("s");
  await shows("#status", "Saved");
  assert.equal(String(server.read("sum.nz")), `${sum}done = low `);

  await page.click("#examples");
  await page.click("#example-list ::-p-text(raining_cats.nz)");
  await page.click("#run");
  await shows("#status", "Running");
  await page.keyboard.down("ArrowLeft");
  await until(() => document.getElementById("screen").getContext("2d").getImageData(2, 56, 1, 1).data.join() === "255,218,0,255");
}

test("a program is edited, run, debugged and saved in Firefox, and a game is played", async () => {
  const server = new Server({ "sum.nz": sum });
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: "/usr/bin/firefox-esr", defaultViewport: { width: 1280, height: 800 }, timeout: 120_000 });
  try {
    await server.start("sum.nz");
    await editRunDebugAndPlay(await browser.newPage(), server);
  } finally {
    await browser.close();
    await server.remove();
  }
});
