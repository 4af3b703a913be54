// Chromium races native processes through a relay on loopback. bindings/test sets REWHEEL and CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";

const car = (slot) => `[[car]]\nmodel = 'coupe'\nposition = [${3 * slot}, 0, 0]\nchase = ${(slot + 1) % 3}\n`;
const SCENARIO = `physics = 2\nseconds = 6\n[[plane]]\n${[0, 1, 2].map(car).join("")}`;
// With no input delay, even loopback is too slow to spare the peers their rollbacks.
const PATIENT = ["--headless", "--json", "--silence", "30", "--input-delay", "0"];

function start(context, ...args) {
  const child = spawn(process.env.REWHEEL, args);
  context.after(() => child.kill("SIGKILL"));
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (printed[stream] += text));
  const ended = once(child, "close");
  return {
    async says(pattern) {
      while (!pattern.test(printed.stderr)) {
        assert.equal(child.exitCode, null, printed.stderr);
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      return printed.stderr.match(pattern).slice(1);
    },
    async result() {
      assert.equal((await ended)[0], 0, printed.stderr);
      return JSON.parse(printed.stdout);
    },
  };
}

async function stage(context) {
  const relay = start(context, "relay", "--bind", "127.0.0.1:0", "--web", "127.0.0.1:0");
  const [url, certificateHash, port] = await relay.says(/(https:\S+);.* (\w{64})\nRelaying on \S+:(\d+)/);
  const server = createServer(({ url }, response) => {
    const type = { js: "text/javascript", wasm: "application/wasm" }[url.split(".").pop()];
    response.setHeader("content-type", type ?? "text/html");
    response.end(type ? readFileSync(join("node_modules/rewheel", basename(url))) : "");
  }).listen(0, "127.0.0.1");
  context.after(() => server.close());
  await once(server, "listening");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.evaluate(async (door) => {
    window.rewheel = await import("/rewheel.js");
    await rewheel.default();
    const { connect } = await import("/webtransport.js");
    window.play = async (session) => {
      const link = connect(session, door);
      let finished;
      for (;;) {
        const now = await new Promise(requestAnimationFrame);
        const frame = session.update(now, { throttle: 0.6, steer: Math.sin(now / 300) });
        if (frame.failure) throw new Error(frame.failure);
        finished ??= frame.notices.find((notice) => notice.kind === "finished");
        if (finished) session.leave();
        else if (frame.phase === "lobby") session.setReady(true);
        if (frame.phase === "left") {
          link.close();
          return { ...finished, rollbacks: frame.rollbacks, cars: session.cars().length, bytes: [...session.recording()] };
        }
      }
    };
  }, { url, certificateHash });
  const folder = mkdtempSync(join(tmpdir(), "rewheel-"));
  context.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "race.toml"), SCENARIO);
  return { page, port, folder };
}

async function checkAgreement(inTheBrowser, natives, folder) {
  const [{ checksum, signers, rollbacks, cars, bytes }, ...results] = await Promise.all([inTheBrowser, ...natives.map((peer) => peer.result())]);
  assert.deepEqual(results.map((result) => result.checksum), [checksum, checksum]);
  assert.deepEqual([signers.length, cars, rollbacks > 0], [3, 3, true]);
  assert.ok(results.every((result) => result.links.some((link) => link.path === "relayed")));
  writeFileSync(join(folder, "browser.rwr"), Buffer.from(bytes));
  const report = JSON.parse(execFileSync(process.env.REWHEEL, ["verify", join(folder, "browser.rwr"), "--json"]));
  assert.deepEqual([report.verdict, report.checksum, report.match.signed.length], ["verified", checksum, 3]);
}

test("a browser joins two native peers by their code, and all end on one checksum", { timeout: 120_000 }, async (context) => {
  const { page, port, folder } = await stage(context);
  const host = start(context, "host", join(folder, "race.toml"), "--players", "3", "--relay", `127.0.0.1:${port}`, ...PATIENT);
  const [code] = await host.says(/ join (\S+)\n/);
  const inTheBrowser = page.evaluate((code) => play(rewheel.Session.join(code, { silence: 30 })), code);
  await checkAgreement(inTheBrowser, [host, start(context, "join", code, ...PATIENT)], folder);
});

test("a browser hosts two native peers", { timeout: 120_000 }, async (context) => {
  const { page, port, folder } = await stage(context);
  const code = await page.evaluate(([scenario, relayPort]) => {
    const files = new rewheel.Files();
    files.add("race.toml", new TextEncoder().encode(scenario));
    window.session = rewheel.Session.host(files, "race.toml", "127.0.0.1", { players: 3, relayPort, silence: 30 });
    return session.code;
  }, [SCENARIO, Number(port)]);
  await checkAgreement(page.evaluate(() => play(session)), [0, 1].map(() => start(context, "join", code, ...PATIENT)), folder);
});
