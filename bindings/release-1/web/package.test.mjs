// Run from a folder in which the packed package is installed, with FIXTURES and CHECKSUM set by bindings/test.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import init, { Files, Playback, Simulation, verify } from "rewheel";

const fixtures = process.env.FIXTURES;

test("every golden recording verifies, or is unsupported if it needs a game's component", async () => {
  await init();
  let verified = 0;
  for (const folder of readdirSync(fixtures).filter((name) => name.startsWith("format"))) {
    const read = (name) => readFileSync(`${fixtures}/${folder}/${name}`);
    for (const [name, checksum] of String(read("expected.txt")).split("\n").map((line) => line.split(" "))) {
      if (!name.endsWith(".rwr")) continue;
      const report = verify(read(name), name.includes(".thin.") ? read("race.baked") : undefined);
      assert.deepEqual([name, report.verdict, report.checksum ?? checksum], [name, name.startsWith("component") ? "unsupported" : "verified", checksum]);
      verified += report.verdict === "verified";
    }
  }
  assert.ok(verified > 40);
});

test("a scenario with its files ends on the command line's checksum, and its recording plays", () => {
  const files = new Files();
  for (const name of readdirSync(`${fixtures}/scenarios`)) files.add(name, readFileSync(`${fixtures}/scenarios/${name}`));
  const simulation = files.load("race.toml");
  simulation.record();
  simulation.run(1e6);
  assert.equal(simulation.checksum, process.env.CHECKSUM);
  assert.ok(simulation.takeNews().some(({ stage, event }) => stage === "confirmed" && event.kind === "lap"));
  const playback = new Playback(simulation.recording());
  playback.seek(playback.lastTick);
  assert.deepEqual(playback.cars(), simulation.cars());
});

test("it rolls back, and says what is wrong with bad input", () => {
  const simulation = new Simulation("[[plane]]\n[[car]]\nmodel = 'coupe'");
  const [saved, first] = [simulation.save(), simulation.checksum];
  for (let tick = 0; tick < 120; tick++) simulation.step([{ throttle: 1, steer: 0.2 }]);
  const [car] = simulation.cars();
  assert.ok(car.speed > 5 && car.pose.position[0] < -0.5 && car.wheels.length === 4);
  simulation.command({ despawn_car: car.id });
  simulation.step([]);
  assert.deepEqual(simulation.cars(), []);
  simulation.restore(saved);
  assert.equal(simulation.checksum, first);

  assert.throws(() => simulation.step([{ trottle: 1 }]), /throttle/);
  assert.throws(() => simulation.step(undefined), /plain data/);
  assert.throws(() => new Simulation("secods = 1"), /seconds/);
  assert.equal(verify(new Uint8Array(99)).verdict, "corrupt");
});
