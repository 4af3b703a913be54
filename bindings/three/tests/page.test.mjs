// Drives the built page in Chromium. bindings/test sets REWHEEL and CHROMIUM; with PICTURES, it keeps screenshots there.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { preview } from "vite";

const SCENARIO = `physics = 2
seconds = 4
plane = [{}]
box = [{ size = [1, 1, 1], mass = 20, position = [0, 0.5, 12] }]
car = [{ model = "coupe", script = [{ at = 0, throttle = 1 }] }, { model = "kart", position = [4, 0, 0], chase = 0 }]`;

const folder = mkdtempSync(join(tmpdir(), "rewheel-"));
const [scenario, recording] = ["yard.toml", "yard.rwr"].map((name) => join(folder, name));
writeFileSync(scenario, SCENARIO);
const { checksum } = JSON.parse(execFileSync(process.env.REWHEEL, ["run", scenario, "--json", "--record", recording]));

const server = await preview({ preview: { host: "127.0.0.1", port: 0 }, logLevel: "silent" });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
after(async () => {
  await Promise.all([browser.close(), server.close()]);
  rmSync(folder, { recursive: true });
});

// Drawing is done by the processor here, so the window is small unless pictures are wanted.
async function open(context, viewport = process.env.PICTURES ? { width: 1024, height: 576 } : { width: 400, height: 300 }) {
  const page = await browser.newPage({ viewport });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  context.after(async () => {
    if (process.env.PICTURES) await page.screenshot({ path: join(process.env.PICTURES, `${context.name.split(" ")[0]}.png`) });
    await page.close();
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(90_000);
  await page.goto(server.resolvedUrls.local[0]);
  await page.locator("#gauges", { hasText: "km/h" }).waitFor();
  return page;
}

const says = (page, text) => page.locator("#status", { hasText: text }).waitFor();

function start(context, ...args) {
  const child = spawn(process.env.REWHEEL, args);
  context.after(() => child.kill("SIGKILL"));
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (printed[stream] += text));
  const prints = async (pattern) => {
    while (!pattern.test(printed.stderr)) await once(child.stderr, "data");
    return printed.stderr.match(pattern).slice(1);
  };
  return { prints, output: once(child, "close").then(() => printed.stdout) };
}

test("driving with the keys moves the car", async (context) => {
  const page = await open(context);
  await page.keyboard.down("ArrowUp");
  await page.locator("#gauges", { hasText: /^[3-9]\d km/ }).waitFor();
});

test("scenarios end on the command's checksum, and a bad one says why", async (context) => {
  const page = await open(context);
  await page.setInputFiles("#file", { name: "bad.toml", mimeType: "text/plain", buffer: Buffer.from("secods = 1") });
  await says(page, "bad.toml:1");
  await page.setInputFiles("#file", scenario);
  await says(page, `Over, with the checksum ${checksum}`);
});

test("recordings that are dropped are verified and played", async (context) => {
  const page = await open(context);
  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "yard.rwr"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, [...readFileSync(recording)]);
  await says(page, `verified: ${checksum}`);
  await page.waitForFunction(() => document.querySelector("#seek").valueAsNumber > 120);
});

test("matches with a native peer end on one checksum", { timeout: 120_000 }, async (context) => {
  const page = await open(context, { width: 340, height: 300 });
  const relay = start(context, "relay", "--bind", "127.0.0.1:0", "--web", "127.0.0.1:0");
  const [url, hash, port] = await relay.prints(/(https:\S+);.* (\w{64})\nRelaying on \S+:(\d+)/);
  const host = start(context, "host", scenario, "--relay", `127.0.0.1:${port}`, "--headless", "--json", "--silence", "30");
  const [code] = await host.prints(/ join (\S+)\n/);
  await page.click("summary");
  for (const [name, value] of Object.entries({ code, url, hash })) await page.fill(`[name=${name}]`, value);
  await page.click("#join button");
  await page.keyboard.down("ArrowUp");
  await says(page, "The last round ended on");
  const result = JSON.parse(await host.output);
  await says(page, `The last round ended on ${result.checksum}`);
});
