export type Vector = [x: number, y: number, z: number];

/** One car's controls. `steer` is from -1 (left) to 1, and the pedals are from 0 to 1. */
export interface Controls {
  steer?: number;
  throttle?: number;
  brake?: number;
  handbrake?: number;
  clutch?: number;
  nitrous?: number;
  /** 0 asks for nothing; 1 to 4 for P, R, N and D; 4 + n for gear n. */
  gear?: number;
  /** From bit 0: shift up, shift down, low beam, high beam, left, right, hazard, ignition, hitch, repair, respawn. */
  buttons?: number;
}

export interface Car {
  id: { slot: number; generation: number };
  model: string;
  /** Of its centre of mass. The rotation is a quaternion. */
  pose: { position: Vector; rotation: [x: number, y: number, z: number, w: number] };
  velocity: Vector;
  speed: number;
  rpm: number;
  gear: number;
  damage: number;
  laps: number;
  /** `hub` is from the centre of mass, along the car's axes. */
  wheels: { hub: Vector; steer_angle: number; spin: number; load: number; slip: number }[];
}

/** An event as `rewheel run --events` writes it, with its id and how certain it is. */
export interface Announcement {
  id: number;
  stage: "predicted" | "confirmed" | "cancelled";
  event: { tick: number; kind: string; car?: number; [field: string]: unknown };
}

export interface CarResult {
  car: number;
  model: string;
  laps: number[];
  invalid_laps?: number[];
  finished: boolean;
  time?: number | null;
  place?: number | null;
}

/** A line of `rewheel verify --json`. Its text comes from the recording: show it as text, never as HTML. */
export interface Report {
  verdict: "verified" | "mismatch" | "incomplete" | "corrupt" | "unsupported" | "unreadable";
  reason?: string;
  tick?: number;
  limit?: "seconds" | "bodies" | "bytes" | "tick_work" | "load_work" | "work";
  ticks: number;
  seconds: number;
  work: number;
  checksum?: string;
  cars?: CarResult[];
  from_state?: number;
  match?: { signed: { key: string; name: string; cars: number[] }[] };
}
