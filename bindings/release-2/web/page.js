// The page's script. Text from a file or a recording is only ever put into `textContent`.
import { Playback, verify } from "rewheel";

const PAINTS = ["#ff5a5a", "#4d9bff", "#f6be1e", "#eceef0", "#2fd0a0", "#f47418", "#b07cf0", "#9aa4b4"];
const MOST_BYTES = 256 << 20;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks ${id}`);
  return found;
}

const [verdict, detail, results, rows, player, clock, play] =
  ["verdict", "detail", "results", "rows", "player", "clock", "play"].map((id) => element(id, HTMLElement));
const [chooser, time] = [element("file", HTMLInputElement), element("time", HTMLInputElement)];
const map = element("map", HTMLCanvasElement);

/** @type {{ playback: Playback, ground: Path2D, view: DOMMatrix, tick: number } | undefined} */
let shown;
let isPlaying = true;

/** @param {number} seconds @returns {string} */
function formatted(seconds) {
  const millis = Math.round(seconds * 1000);
  return `${Math.floor(millis / 60000)}:${((millis % 60000) / 1000).toFixed(3).padStart(6, "0")}`;
}

/** @param {import("rewheel").CarResult[]} cars @returns {void} */
function listResults(cars) {
  results.hidden = cars.length === 0;
  rows.replaceChildren();
  for (const car of [...cars].sort((a, b) => (a.place ?? Infinity) - (b.place ?? Infinity))) {
    const laps = car.laps.map((lap, index) => formatted(lap) + (car.invalid_laps?.includes(index) ? " (invalid)" : ""));
    const row = rows.appendChild(document.createElement("tr"));
    for (const text of [car.place ?? "–", `● ${car.model}`, car.time ? formatted(car.time) : "–", laps.join(", ")]) {
      row.insertCell().textContent = String(text);
    }
    row.cells[1].style.color = PAINTS[car.car % PAINTS.length];
  }
}

/** Lays out the road, or without one the lines that were driven. @param {Playback} playback @returns {void} */
function begin(playback) {
  const [ground, road] = [new Path2D(), playback.road()];
  let points = [...road.map((section) => section.left), ...road.map((section) => section.right).reverse()];
  points.forEach(([x, , z]) => ground.lineTo(x, z));
  for (let step = 0; road.length === 0 && step <= 300; step++) {
    playback.seek(playback.firstTick + Math.floor(((playback.lastTick - playback.firstTick) * step) / 300));
    points = points.concat(playback.cars().map((car) => car.pose.position));
  }
  const [across, along] = [0, 2].map((axis) =>
    points.reduce(([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]));
  const zoom = Math.min((map.width - 60) / (across[1] - across[0] + 10), (map.height - 60) / (along[1] - along[0] + 10));
  if (road.length === 0) points.forEach(([x, , z]) => ground.rect(x, z, 3 / zoom, 3 / zoom));
  const view = new DOMMatrix().translate(map.width / 2, map.height / 2).scale(zoom)
    .translate(-(across[0] + across[1]) / 2, -(along[0] + along[1]) / 2);
  [time.min, time.max] = [String(playback.firstTick), String(playback.lastTick)];
  shown = { playback, ground, view, tick: playback.firstTick };
  player.hidden = false;
}

/** @param {number} seconds @returns {void} */
function draw(seconds) {
  const pen = map.getContext("2d");
  if (!shown || !pen) return;
  const { playback, ground, view } = shown;
  if (isPlaying) shown.tick = shown.tick > playback.lastTick ? playback.firstTick : shown.tick + seconds * playback.tickRate;
  playback.seek(shown.tick);
  time.valueAsNumber = shown.tick;
  clock.textContent = formatted(Math.min(shown.tick, playback.lastTick) / playback.tickRate);
  pen.resetTransform();
  pen.clearRect(0, 0, map.width, map.height);
  pen.setTransform(view);
  pen.fillStyle = "#6b7482";
  pen.fill(ground);
  for (const { id, pose } of playback.cars()) {
    pen.beginPath();
    pen.arc(pose.position[0], pose.position[2], Math.max(1, 8 / view.a), 0, 2 * Math.PI);
    pen.fillStyle = PAINTS[id.slot % PAINTS.length];
    pen.fill();
  }
}

/** @param {File | undefined} file @returns {Promise<void>} */
async function open(file) {
  if (!file) return;
  shown?.playback.free();
  [shown, player.hidden, verdict.className, detail.textContent] = [undefined, true, "", ""];
  verdict.textContent = `${file.name}: resimulating…`;
  listResults([]);
  try {
    if (file.size > MOST_BYTES) throw new Error("This page takes files of up to 256 MiB; use the rewheel command.");
    const bytes = new Uint8Array(await file.arrayBuffer());
    // Verifying holds the page up, so let it say so first.
    await new Promise((resolve) => setTimeout(resolve, 30));
    const report = verify(bytes);
    const signers = report.match?.signed.map((member) => member.name).join(", ");
    verdict.textContent = `${file.name}: ${report.verdict}`;
    detail.textContent = report.reason ?? `${formatted(report.seconds)} of driving, checksum ${report.checksum}`
      + (report.from_state === undefined ? "" : "; it begins with a saved state, which is taken on trust")
      + (signers ? `; signed by ${signers}` : "");
    if (report.verdict !== "verified") return;
    verdict.className = "good";
    listResults(report.cars ?? []);
    begin(new Playback(bytes));
  } catch (error) {
    [verdict.className, verdict.textContent, detail.textContent] = ["", `${file.name}: cannot be shown`, String(error)];
  }
}

chooser.onchange = () => open(chooser.files?.[0]);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  open(event.dataTransfer?.files[0]);
};
time.oninput = () => shown && (shown.tick = time.valueAsNumber);
play.onclick = () => {
  isPlaying = !isPlaying;
  play.textContent = isPlaying ? "Pause" : "Play";
};

let last = performance.now();
requestAnimationFrame(function frame(now) {
  draw(Math.min(Math.max(now - last, 0) / 1000, 0.25));
  last = now;
  requestAnimationFrame(frame);
});
