// Drops recordings on the page in headless Chromium. bindings/test sets PAGE and CHROMIUM.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { Files } from "rewheel";

const MARKUP = "<img src=x onerror=alert(1)>";

function recording() {
  const files = new Files();
  files.add("car.toml", Buffer.from(`base = 'coupe'\nname = '${MARKUP}'`));
  files.add("race.toml", Buffer.from("track.file = 'demo'\ncar = [{ model = 'sedan' }, { model = 'car.toml' }]"));
  const simulation = files.load("race.toml");
  simulation.record();
  simulation.run(1e5);
  return [...simulation.recording()];
}

test("a good recording shows its laps and moves, a damaged one says so, and text stays text", async (context) => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  context.after(() => browser.close());
  const [page, errors, good] = [await browser.newPage({ viewport: { width: 900, height: 980 } }), [], recording()];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(pathToFileURL(process.env.PAGE).href);
  await page.waitForSelector("body[data-ready]");
  const drop = (name, bytes) => page.evaluate(([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, [name, bytes]);

  await drop(`${MARKUP}.rwr`, good);
  await page.waitForSelector("#player:visible");
  assert.equal(await page.textContent("#verdict"), `${MARKUP}.rwr: verified`);
  assert.match(await page.textContent("#rows"), /^1● <img src=x onerror=alert\(1\)>1:\d\d\.\d{3}1:\d\d\.\d{3}2● sedan/);
  assert.equal(await page.locator("img").count(), 0);
  await page.waitForFunction(() => document.getElementById("time").valueAsNumber > 5);
  const before = await page.evaluate(() => document.getElementById("map").toDataURL());
  await page.locator("#time").fill("1500");
  await page.waitForFunction((before) => document.getElementById("map").toDataURL() !== before, before);
  await page.screenshot({ path: process.env.PAGE.replace("html", "png") });

  await drop("damaged.rwr", good.map((byte, index) => byte ^ (index === good.length >> 1)));
  await page.waitForFunction(() => document.getElementById("verdict").textContent === "damaged.rwr: corrupt");
  assert.ok((await page.isHidden("#player")) && (await page.isHidden("#results")));
  assert.deepEqual(errors, []);
});
