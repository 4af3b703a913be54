import init, { type Controls, Files, Simulation, addComponent } from "rewheel";
import * as THREE from "three";
import { cleanDriving } from "./clean-driving";
import { Driving, type Mode, Playing, Watching } from "./modes";
import race from "./race.toml?raw";
import { Vehicles } from "./vehicles";

const SKY = 0x9cc0e6;
const SUN = new THREE.Vector3(-30, 60, 20);

function element<T extends HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

await init();
addComponent(cleanDriving);

const renderer = new THREE.WebGLRenderer({ canvas: element<HTMLCanvasElement>("canvas"), antialias: true });
renderer.shadowMap.enabled = true;
const camera = new THREE.PerspectiveCamera(60, 1, 0.2, 2000);
const vehicles = new Vehicles();
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.castShadow = true;
Object.assign(sun.shadow.camera, { left: -30, right: 30, top: 30, bottom: -30 });
sun.shadow.normalBias = 0.1;
const scene = new THREE.Scene().add(vehicles, sun, sun.target, new THREE.HemisphereLight(0xffffff, 0x667755, 1.4));
scene.background = new THREE.Color(SKY);

function fitTheWindow(): void {
  renderer.setSize(innerWidth, innerHeight, false);
  camera.aspect = innerWidth / innerHeight;
}
addEventListener("resize", fitTheWindow);
fitTheWindow();

const held = new Set<string>();
addEventListener("keydown", (event) => event.target instanceof HTMLInputElement || held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
const controls: Controls = {};

let mode: Mode | undefined;
/** Why the last thing that was asked for did not begin. */
let problem = "";

async function begin(open: () => Mode | Promise<Mode>): Promise<void> {
  try {
    const opened = await open();
    mode?.close();
    mode = opened;
    problem = "";
    vehicles.reset();
    (document.activeElement as HTMLElement | null)?.blur();
  } catch (error) {
    problem = `${error instanceof Error ? error.message : error}\n`;
  }
}

/** A recording, or a scenario with the files that it names. The scenario is the .toml file that no other one names. */
async function openFiles(dropped: File[]): Promise<Mode> {
  const recording = dropped.find((file) => file.name.endsWith(".rwr"));
  if (recording) return new Watching(new Uint8Array(await recording.arrayBuffer()), element("#seek"), vehicles);
  const contents = await Promise.all(dropped.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const));
  const files = new Files();
  const named = contents.flatMap(([name, bytes]) => {
    const alone = new Files();
    alone.add(name, bytes);
    files.add(name, bytes);
    const missing = alone.missingFor(name);
    alone.free();
    return missing;
  });
  try {
    const scenario = dropped.find(({ name }) => name.endsWith(".toml") && !named.includes(name));
    if (!scenario) throw new Error("Give a recording (.rwr), or a scenario (.toml) with its files.");
    return new Driving(files.load(scenario.name), vehicles);
  } finally {
    files.free();
  }
}

element("#drive").onclick = () => begin(() => new Driving(new Simulation(race), vehicles));
element<HTMLFormElement>("#join").onsubmit = (event) => {
  event.preventDefault();
  const fields = new FormData(event.target as HTMLFormElement);
  const [code, url, hash] = ["code", "url", "hash"].map((name) => String(fields.get(name)));
  void begin(() => new Playing(code, url, hash, vehicles));
};
element<HTMLInputElement>("#file").onchange = ({ target }) => begin(() => openFiles([...((target as HTMLInputElement).files ?? [])]));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const dropped = [...(event.dataTransfer?.files ?? [])];
  void begin(() => openFiles(dropped));
});

const [status, gauges] = [element("#status"), element("#gauges")];
let last = performance.now();
let followed = 0;
renderer.setAnimationLoop((now) => {
  const seconds = Math.max(now - last, 0) / 1000;
  last = now;
  controls.steer = Number(held.has("ArrowRight")) - Number(held.has("ArrowLeft"));
  controls.throttle = Number(held.has("ArrowUp"));
  controls.brake = Number(held.has("ArrowDown"));
  controls.handbrake = Number(held.has("Space"));
  const slot = mode?.frame(now, seconds, controls) ?? 0;
  if (slot !== followed) vehicles.presenter.follow((followed = slot), "chase");
  vehicles.aim(camera);
  sun.target.position.copy(camera.position);
  sun.position.copy(camera.position).add(SUN);
  const dashboard = vehicles.presenter.dashboard(slot);
  gauges.textContent = dashboard ? `${Math.round(dashboard.speed * 3.6)} km/h` : "";
  status.textContent = problem + (mode?.status ?? "");
  renderer.render(scene, camera);
});
await begin(() => new Driving(new Simulation(race), vehicles));
