// Run from a folder in which the packed package is installed, with FIXTURES and CHECKSUM set by bindings/test.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import init, { Files, Playback, Presenter, Simulation, addComponent, verify } from "rewheel";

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

const YARD = "physics = 2\nseconds = 2\nplane = [{}]\nbox = [{ size = [1, 1, 1], mass = 9, position = [0, 0.5, 9] }]\ncar = [{ model = 'coupe' }]\n";

test("a component in JavaScript keeps state that rolls back, overrides controls, and verifies", () => {
  addComponent({
    name: "cruise",
    version: 1,
    worldValues: 1,
    before(turn) {
      turn.set(0, turn.get(0) + turn.controls(0).custom);
      turn.setControls(0, { throttle: 1 });
      if (turn.tick === 60) turn.announce(3, turn.get(0), 0);
    },
  });
  const simulation = new Simulation(`${YARD}[component.cruise]`);
  simulation.record();
  simulation.step([{ custom: 2 }]);
  const saved = simulation.save();
  simulation.step([{ custom: 100 }]);
  simulation.restore(saved);
  simulation.step([{ custom: 1 }]);
  while (!simulation.isOver) simulation.stepAgain();
  assert.equal(simulation.value("cruise", 0), 2 + 119);
  assert.ok(simulation.cars()[0].speed > 3);
  assert.deepEqual(simulation.takeNews().filter((it) => it.stage === "confirmed" && it.event.kind === "game").map((it) => it.event.value), [61]);
  assert.equal(verify(simulation.recording()).verdict, "verified");
});

test("what a component throws comes out of the step, and its turn is of no use afterwards", () => {
  let [kept, isFaulty] = [undefined, false];
  addComponent({ name: "faulty", version: 1, after: (turn) => isFaulty && (kept = turn).get(5) });
  const simulation = new Simulation(`${YARD}[component.faulty]`);
  isFaulty = true;
  assert.throws(() => simulation.stepAgain(), /no such car or value/);
  assert.throws(() => kept.tick, /only while/);
  assert.equal(simulation.tick, 1);
});

test("a presenter puts a car between its last two ticks, and tells when bodies change", () => {
  const [simulation, presenter, rows] = [new Simulation(YARD), new Presenter(), new Float32Array(60)];
  for (let tick = 0; tick < 60; tick++) simulation.step([{ throttle: 1 }]);
  const placeAt = (fraction) => (simulation.present(presenter, fraction, 0), presenter.parts(rows), rows[2]);
  const [from, half, to] = [0, 0.5, 1].map(placeAt);
  assert.ok(to - from > 0.03 && Math.abs(half - (from + to) / 2) < 1e-3);
  assert.deepEqual(presenter.bodies().map((body) => body.wheels), [4, 0]);
  assert.throws(() => presenter.parts(new Float32Array(59)), /ten numbers/);
  assert.equal(simulation.present(presenter, 1, 0), false);
  simulation.command({ despawn_prop: presenter.bodies()[1].id });
  simulation.stepAgain();
  assert.equal(simulation.present(presenter, 1, 0), true);
  assert.ok(simulation.takeNews().some((it) => it.event.kind === "prop_despawned"));
});
