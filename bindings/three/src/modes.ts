// The three things that the page can show.
import { type Controls, Playback, Session, type Simulation, verify } from "rewheel";
import { connect } from "rewheel/webtransport";
import type { Vehicles } from "./vehicles";

export interface Mode {
  /** Runs a frame. It gives the slot of the car to follow. */
  frame(now: number, seconds: number, controls: Controls): number;
  status: string;
  close(): void;
}

/** A hidden page gets no frames. It does not make up for more than this, in seconds. */
const LONGEST_FRAME = 0.25;

export class Driving implements Mode {
  status = "";
  #ticksDue = 0;

  constructor(
    private readonly simulation: Simulation,
    private readonly vehicles: Vehicles,
  ) {}

  frame(_now: number, seconds: number, controls: Controls): number {
    const { simulation, vehicles } = this;
    this.#ticksDue += Math.min(seconds, LONGEST_FRAME) * simulation.tickRate;
    for (let first = true; this.#ticksDue >= 1 && !simulation.isOver; this.#ticksDue--, first = false) {
      if (first) simulation.step([controls]);
      else simulation.stepAgain();
    }
    vehicles.show(simulation.present(vehicles.presenter, this.#ticksDue, seconds));
    for (const { stage, event } of simulation.takeNews()) {
      if (stage === "confirmed" && event.kind === "lap" && event.car === 0) this.status = `Lap ${event.lap}: ${Number(event.time).toFixed(2)} s`;
      if (stage === "predicted" && event.kind === "game" && event.car === 0) this.status = `Clean driving: ${event.value} s`;
    }
    if (simulation.isOver) this.status = `Over, with the checksum ${simulation.checksum}`;
    return 0;
  }

  close(): void {
    this.simulation.free();
  }
}

export class Playing implements Mode {
  status = "Connecting";
  readonly #session: Session;
  readonly #link: { close(): void };
  #car = 0;
  #result = "";

  constructor(code: string, url: string, hash: string, private readonly vehicles: Vehicles) {
    this.#session = Session.join(code.trim(), { silence: 10, withoutComponents: true });
    this.#link = connect(this.#session, { url: url || `https://${this.#session.relay}:4749`, certificateHash: hash || undefined });
  }

  frame(now: number, seconds: number, controls: Controls): number {
    const session = this.#session;
    const frame = session.update(now, controls);
    if (frame.phase === "lobby") session.setReady(true);
    for (const notice of frame.notices) {
      if (notice.kind === "started") this.vehicles.reset();
      if (notice.kind === "finished") this.#result = `The last round ended on ${notice.checksum}\n`;
    }
    this.vehicles.show(session.present(this.vehicles.presenter, seconds));
    this.status = this.#result + (frame.failure ?? session.waitingFor ?? `${frame.phase}, ${frame.ping ?? 0} ms`);
    return (this.#car = frame.car ?? this.#car);
  }

  close(): void {
    this.#link.close();
    this.#session.free();
  }
}

export class Watching implements Mode {
  readonly status: string;
  readonly #playback: Playback;

  constructor(recording: Uint8Array, private readonly slider: HTMLInputElement, private readonly vehicles: Vehicles) {
    const playback = (this.#playback = new Playback(recording));
    const report = verify(recording);
    this.status = `${report.verdict}: ${report.reason ?? report.checksum}`;
    Object.assign(slider, { hidden: false, min: playback.firstTick, max: playback.lastTick });
    slider.oninput = () => {
      playback.seek(slider.valueAsNumber);
      vehicles.reset();
    };
  }

  frame(_now: number, seconds: number): number {
    this.vehicles.show(this.#playback.present(this.vehicles.presenter, Math.min(seconds, LONGEST_FRAME)));
    this.slider.valueAsNumber = this.#playback.tick;
    return 0;
  }

  close(): void {
    this.slider.hidden = true;
    this.#playback.free();
  }
}
