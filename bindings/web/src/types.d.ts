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
  /** From bit 0: shift up, shift down, low beam, high beam, left, right, hazard, ignition, hitch, repair, respawn, differential lock, low range. */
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
  /** Of the battery, from 0 to 1. */
  charge: number | null;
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

export interface SessionOptions {
  /** What the others see. */
  name?: string;
  /** Watch, and take no car. */
  spectate?: boolean;
  /** In ticks. Without it, the delay follows the round trip. */
  inputDelay?: number;
  /** Seconds after which a silent peer is declared gone; default 2. */
  silence?: number;
  /** What `Session.identity` gave before. */
  identity?: number[];
}

export interface HostOptions extends SessionOptions {
  /** How many the first round waits for, the host included; default 2. */
  players?: number;
  /** The UDP port at which native peers reach the relay; default 4748. */
  relayPort?: number;
  /** The operator's token, if the relay asks for one. */
  relayToken?: string;
}

/** Takes a session's packets to the relay. It may lose them. */
export interface PacketSink {
  send(packet: Uint8Array): void;
}

/** Names come from other players: show them as text, never as HTML. */
export interface LobbyEntry {
  peer: string;
  /** None for a spectator. */
  names: string[];
  ready: boolean;
  isHost: boolean;
  /** How much it has of the next level, in percent, unless it has it all. */
  loading: number | null;
}

/** Something that happened to the match. More kinds may come. */
export type Notice =
  | { kind: "started"; id: string }
  | { kind: "roster"; tick: number; members: { peer: string; name: string; cars: number[] }[] }
  | { kind: "finished"; ticks: number; checksum: string; signers: string[]; alone: boolean; stopped: boolean }
  | { kind: "chat"; peer: string; text: string }
  | { kind: "silent" | "back" | "host" | "desync"; peer: string }
  | { kind: "paused" | "slow"; on: boolean }
  | { kind: "problem"; text: string | null };

export interface Frame {
  phase: "connecting" | "loading" | "lobby" | "playing" | "watching" | "signing" | "leaving" | "left" | "failed";
  /** Why it has failed. */
  failure: string | null;
  /** The tick that `cars()` shows, and how far the clock has run towards the next. */
  tick: number;
  tickFraction: number;
  confirmedTick: number;
  /** The slot of this player's car, if the frame read its controls. */
  car: number | null;
  news: Announcement[];
  notices: Notice[];
  rollbacks: number;
  stalledTicks: number;
  /** The longest round trip to another peer, in milliseconds. */
  ping: number | null;
}
