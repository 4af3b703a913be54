import type { Component } from "rewheel";

const LAST_CRASH = 0;
const TICKS_A_SECOND = 60;
const TICKS_A_PRIZE = 10 * TICKS_A_SECOND;

/** Rules inside the tick: it announces every ten seconds that the player drives without touching anything. */
export const cleanDriving: Component = {
  name: "clean_driving",
  version: 1,
  carValues: 1,
  after(turn) {
    for (const event of turn.events()) {
      if (event.kind === "collision") turn.set(LAST_CRASH, turn.tick, event.car);
    }
    const ticks = turn.tick - turn.get(LAST_CRASH, 0);
    if (ticks > 0 && ticks % TICKS_A_PRIZE === 0) turn.announce(0, ticks / TICKS_A_SECOND, 0);
  },
};
