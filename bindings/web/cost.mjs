// Usage: node cost.mjs, after bindings/web/build. Times what the package adds to a tick of eight cars.
/** @type {typeof import("rewheel")} */
const { Simulation } = await import(new URL("../../target/web/package/node.js", import.meta.url).href);
const TICKS = 600;

/** The µs of a tick with a player's controls. @param {number} cars @returns {number} */
function tick(cars) {
  const tables = Array.from({ length: cars }, (_, index) => `[[car]]\nmodel = 'sedan'\nspeed = 20\nposition = [${9 * index}, 0, 0]`);
  const simulation = new Simulation(["physics = 2", "[[plane]]", ...tables].join("\n"));
  const controls = [{ throttle: 0.5, steer: 0 }];
  const start = performance.now();
  for (let done = 0; done < TICKS; done++) simulation.step(controls);
  const microseconds = ((performance.now() - start) * 1000) / TICKS;
  simulation.free();
  return microseconds;
}

// An empty world's tick is the call and a little of the library, so the ratio errs on the high side.
let [full, empty] = [Infinity, Infinity];
for (let round = 0; round < 30; round++) [full, empty] = [Math.min(full, tick(8)), Math.min(empty, tick(0))];
console.log(`8 cars ${full.toFixed(1)} µs, none ${empty.toFixed(2)} µs, ratio at most ${(full / (full - empty)).toFixed(2)}`);
export {};
