// What the panels know of the stream: the current world, and the state of the connection.

import type { World } from "../model/world";
import type { Connection } from "../stream/watch";

export class Session {
  /** The world stays on screen when the connection is lost. */
  world: World | undefined;
  connection: Connection = { state: "connecting" };
  private readonly listeners = new Set<() => void>();

  get isLive(): boolean {
    return this.connection.state === "live";
  }

  /** To be called after each whole frame. */
  present(world: World): void {
    this.world = world;
    this.notify();
  }

  connect(connection: Connection): void {
    this.connection = connection;
    this.notify();
  }

  /** Returns a function that removes the listener. */
  on(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private notify(): void {
    for (const listener of [...this.listeners]) listener();
  }
}
