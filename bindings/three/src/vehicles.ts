// Rewheel's world as three.js objects. This file is all that a game of its own needs to copy.
import { DentedMesh, Presenter, type ShownBody, type StandIn } from "rewheel";
import * as THREE from "three";

/** The numbers in a row of `Presenter.parts`. */
const ROW = 10;

/** A body's object, and then one for each of its wheels. */
export type Parts = THREE.Object3D[];

interface Shown {
  body: ShownBody;
  parts: Parts;
  dents?: DentedMesh;
}

const material = new THREE.MeshLambertMaterial({ vertexColors: true });

/** Makes a mesh of a stand-in, and frees that. */
export function meshOf(shape: StandIn): THREE.Mesh {
  const colours = new THREE.BufferAttribute(Float32Array.from(shape.colours(), (part) => part / 255), 3);
  const colour = new THREE.Color();
  for (let at = 0; at < colours.count; at++) {
    colour.fromBufferAttribute(colours, at).convertSRGBToLinear().toArray(colours.array, 3 * at);
  }
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(shape.positions(), 3))
    .setAttribute("normal", new THREE.BufferAttribute(shape.normals(), 3))
    .setAttribute("color", colours);
  shape.free();
  const mesh = new THREE.Mesh(geometry, material);
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}

/** Keeps an object for the level and for each body. The axes are three.js's own, and a car faces +Z. */
export class Vehicles extends THREE.Group {
  readonly presenter = new Presenter();
  #shown: Shown[] = [];
  #level?: THREE.Object3D;
  #content = "";
  #rows = new Float32Array();
  readonly #viewpoint = new Float32Array(10);

  /** Override it to show a level of your own. */
  makeLevel(): THREE.Object3D {
    const level = meshOf(this.presenter.levelStandIn());
    level.castShadow = false;
    return level;
  }

  /** Override it to show models of your own. A body that is one mesh takes on its dents. */
  makeParts(body: ShownBody, index: number): Parts {
    const wheels = Array.from({ length: body.wheels }, (_, wheel) => meshOf(this.presenter.standIn(index, wheel)));
    return [meshOf(this.presenter.standIn(index)), ...wheels];
  }

  /** Call it once a frame, with what `present` has returned. */
  show(hasChanged: boolean): void {
    if (hasChanged) this.#rebuild();
    if (this.#shown.length === 0) return;
    this.presenter.parts(this.#rows);
    let row = 0;
    for (const { body, parts, dents } of this.#shown) {
      for (let index = 0; index <= body.wheels; index++, row += ROW) {
        const part = parts[index];
        if (!part) continue;
        part.position.fromArray(this.#rows, row);
        part.quaternion.fromArray(this.#rows, row + 3);
        part.visible = this.#rows[row + 7] === 1;
      }
      const dented = dents?.update(this.presenter, body.car ?? 0);
      if (dented) (parts[0] as THREE.Mesh).geometry.setAttribute("position", new THREE.BufferAttribute(dented, 3));
    }
  }

  /** Puts a camera where the presenter's is. */
  aim(camera: THREE.PerspectiveCamera): void {
    const seen = this.#viewpoint;
    if (!this.presenter.viewpoint(seen)) return;
    camera.position.fromArray(seen);
    camera.up.fromArray(seen, 6);
    camera.lookAt(seen[3], seen[4], seen[5]);
    camera.fov = THREE.MathUtils.radToDeg(seen[9]);
    camera.updateProjectionMatrix();
  }

  /** Shows nothing, until another world is presented. */
  reset(): void {
    this.presenter.reset();
    this.#shown.splice(0).forEach((shown) => this.#drop(shown));
  }

  #rebuild(): void {
    if (this.#content !== this.presenter.content) {
      this.#content = this.presenter.content;
      this.#shown.splice(0).forEach((shown) => this.#drop(shown));
      if (this.#level) dispose(this.#level);
      this.add((this.#level = this.makeLevel()));
    }
    const before = new Map(this.#shown.map((shown) => [JSON.stringify(shown.body), shown]));
    this.#shown = this.presenter.bodies().map((body, index) => {
      const key = JSON.stringify(body);
      const kept = before.get(key);
      before.delete(key);
      return kept ?? this.#make(body, index);
    });
    before.forEach((gone) => this.#drop(gone));
    this.#rows = new Float32Array(ROW * this.#shown.reduce((rows, { body }) => rows + 1 + body.wheels, 0));
  }

  #make(body: ShownBody, index: number): Shown {
    const parts = this.makeParts(body, index);
    this.add(...parts);
    const positions = body.car !== null && parts[0] instanceof THREE.Mesh ? parts[0].geometry.attributes.position : undefined;
    return { body, parts, dents: positions && new DentedMesh(positions.array) };
  }

  #drop({ parts, dents }: Shown): void {
    parts.forEach(dispose);
    dents?.free();
  }
}

function dispose(object: THREE.Object3D): void {
  object.removeFromParent();
  object.traverse((child) => child instanceof THREE.Mesh && child.geometry.dispose());
}
