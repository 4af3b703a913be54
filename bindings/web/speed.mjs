// Usage: node speed.mjs REWHEEL RECORDING, after bindings/web/build. Times verifying in WebAssembly and natively.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** @type {typeof import("rewheel")} */
const { verify } = await import(new URL("../../target/web/package/node.js", import.meta.url).href);
const [rewheel, file] = process.argv.slice(2);
const bytes = readFileSync(file);

/** @param {() => unknown} work @returns {number} */
function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

let [wasm, native] = [Infinity, Infinity];
for (let round = 0; round < 7; round++) {
  wasm = Math.min(wasm, milliseconds(() => verify(bytes)));
  native = Math.min(native, milliseconds(() => execFileSync(rewheel, ["verify", "--jobs", "1", file], { stdio: "ignore" })));
}
console.log(`${verify(bytes).verdict}: wasm32 ${wasm.toFixed(0)} ms, native ${native.toFixed(0)} ms, ratio ${(wasm / native).toFixed(2)}`);
