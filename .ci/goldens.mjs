// Runs the goldens' checker, built for wasm32-unknown-unknown. It imports nothing, so it has no clock, files or output.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {});
const failed = /** @type {(count: number, values: number) => number} */ (instance.exports.main)(0, 0);
console.log(failed ? `wasm32 fails with status ${failed}; see tests/src/bin/goldens.rs` : "the goldens hold on wasm32, with simd128 lanes");
process.exit(failed);
