import type { Session } from "./rewheel.js";

export interface RelayDoor {
  /** Such as `https://relay.example:4749`: what `rewheel relay --web` listens on. */
  url: string;
  /** The hash that the relay prints, if its certificate is self-signed. */
  certificateHash?: string;
  /** Told each time that the connection fails. It is opened again all the same. */
  onError?: (error: unknown) => void;
}

/** Links a session to a relay until `close` is called. Close it before freeing the session. */
export function connect(session: Session, door: RelayDoor): { close(): void };
