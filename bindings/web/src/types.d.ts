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
  /** 32 bits of the game's own, which components read. */
  custom?: number;
}

/** Names one car or body for as long as it exists. */
export interface Id {
  slot: number;
  generation: number;
}

/** The rotation is a quaternion. */
export interface Pose {
  position: Vector;
  rotation: [x: number, y: number, z: number, w: number];
}

export interface Car {
  id: Id;
  body: Id;
  model: string;
  /** Of its centre of mass. */
  pose: Pose;
  velocity: Vector;
  speed: number;
  rpm: number;
  gear: number;
  damage: number;
  /** Of the battery, from 0 to 1. */
  charge: number | null;
  laps: number;
  /** In a race, from 1. */
  place: number | null;
  /** `hub` is from the centre of mass, along the car's axes. */
  wheels: { hub: Vector; steer_angle: number; spin: number; load: number; slip: number }[];
}

export interface Prop {
  id: Id;
  pose: Pose;
  velocity: Vector;
}

export interface Hit {
  distance: number;
  point: Vector;
  normal: Vector;
  /** Null for the level. */
  body: Id | null;
}

/**
 * A game's own system inside the tick. A tick may run many times and on every peer, so its methods must keep all that
 * changes in the turn's values. Integers give the same result in every browser, and so do `+`, `-`, `*` and `/`;
 * `Math.sin` and its kin do not. What a method throws comes out of the call that stepped.
 */
export interface Component {
  /** Up to 32 of a-z, 0-9 and _. */
  name: string;
  /** Raise it whenever the component would do something else. */
  version: number;
  /** How many 32-bit integers it keeps for the world, and for each car. */
  worldValues?: number;
  carValues?: number;
  start?(turn: Turn): void;
  startCar?(turn: Turn, slot: number): void;
  /** In each tick, before the cars move. */
  before?(turn: Turn): void;
  /** After that, when the tick's events are known. */
  after?(turn: Turn): void;
  /** Judges a player's command, on every peer and in a verifier. Undefined leaves it to the rules. */
  allows?(command: Record<string, unknown>, asker: { seats: number[]; isHost: boolean; ownCar: boolean }): boolean | undefined;
}

export type CameraMode = "chase" | "bonnet" | "bumper" | "wheel" | "orbit";

export interface ShownBody {
  id: Id;
  /** A car's model or a prop's name; empty for debris. */
  name: string;
  /** The slot, if it is a car. */
  car: number | null;
  wheels: number;
}

export interface Dashboard {
  speed: number;
  rpm: number;
  maxRpm: number;
  /** As in `Controls`. */
  gear: number;
  /** From 0 to 1. */
  fuel: number | null;
  charge: number | null;
  nitrous: number | null;
  abs: boolean;
  tcs: boolean;
  esp: boolean;
}

/** As `rewheel run --events` writes it. */
export interface WorldEvent {
  tick: number;
  kind: string;
  car?: number;
  [field: string]: unknown;
}

/** An event with its id and how certain it is. */
export interface Announcement {
  id: number;
  stage: "predicted" | "confirmed" | "cancelled";
  event: WorldEvent;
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
  /** Leave out those of `addComponent`. All peers need the same components, and `rewheel host` has none. */
  withoutComponents?: boolean;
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
  | { kind: "roster"; tick: number; members: { peer: string; name: string; cars: number[] }[]; alone: boolean }
  | { kind: "finished"; tick: number; checksum: string; signers: string[]; alone: boolean; stopped: boolean; result: RoundResult | null }
  | { kind: "chat"; peer: string; text: string }
  | { kind: "message"; peer: string; bytes: number[] }
  | { kind: "silent" | "back" | "gone" | "host" | "desync_detected"; peer: string }
  | { kind: "desync"; peer: string; tick: number; text: string }
  | { kind: "paused" | "slow"; on: boolean }
  | { kind: "problem"; on: boolean; text: string | null }
  | { kind: "turned_away"; text: string }
  | { kind: "recording_closed" | "no_free_car" | "host_restarted" | "setup_changed" | "draw_repeated" };

export interface RoundResult {
  lowest_wins: boolean;
  sides: { name: string; seats: number[]; score: number; place: number }[];
}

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
