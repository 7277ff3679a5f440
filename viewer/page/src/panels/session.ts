// What the panels know of the stream: the world on show, and the state of the connection.

import type { World } from "../model/world";
import type { Connection } from "../stream/watch";

export class Session {
  /** It stays on show when the connection is lost. */
  world: World | undefined;
  connection: Connection = { state: "connecting" };
  private readonly listeners = new Set<() => void>();

  get isLive(): boolean {
    return this.connection.state === "live";
  }

  /** Call it after each whole frame. */
  present(world: World): void {
    this.world = world;
    this.tell();
  }

  connect(connection: Connection): void {
    this.connection = connection;
    this.tell();
  }

  /** Returns how to stop listening. */
  on(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private tell(): void {
    for (const listener of [...this.listeners]) listener();
  }
}
