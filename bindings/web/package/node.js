// Under node the module is loaded at once, so awaiting the default export is optional.
import { readFileSync } from "node:fs";
import { initSync } from "./rewheel.js";

initSync({ module: readFileSync(new URL("rewheel_bg.wasm", import.meta.url)) });

export * from "./rewheel.js";
export { default } from "./rewheel.js";
