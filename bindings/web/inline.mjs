// Usage: node inline.mjs PACKAGE_FOLDER PAGE. Makes the page one file, which works from a disk as well as from a server.
import { readFileSync, writeFileSync } from "node:fs";

const [folder, page] = process.argv.slice(2);
/** @param {string} name @returns {string} */
const own = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const script = `${readFileSync(`${folder}/rewheel.js`, "utf8")}
const encoded = "${readFileSync(`${folder}/rewheel_bg.wasm`, "base64")}";
await __wbg_init({ module_or_path: Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)) });
{
${own("page.js").replace(/^import .*$/m, "")}
}
document.body.dataset.ready = "";`;
writeFileSync(page, own("page.html").replace("/* SCRIPT */", () => script));
