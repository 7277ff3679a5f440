// The loop: percepts in, decisions out.

import { randomUUID } from "node:crypto";
import { performance } from "node:perf_hooks";
import process from "node:process";
import grpc from "@grpc/grpc-js";
import { decide } from "./fox.js";

/** @import { Server } from "./server.js" */
/** @import { Decision } from "./generated/ecotone/v1/Decision.js" */
/** @import { Percept__Output as Percept } from "./generated/ecotone/v1/Percept.js" */
/** @import { PlayResponse__Output as PlayResponse } from "./generated/ecotone/v1/PlayResponse.js" */
/** @import { Species__Output as Species } from "./generated/ecotone/v1/Species.js" */

/** @typedef {{decisions: Decision[], failed: string[], reasonTexts: Record<number, string>, thinkingMs: number}} Answer */

/** @returns {Answer} */
const emptyAnswer = () => ({ decisions: [], failed: [], reasonTexts: {}, thinkingMs: 0 });

/** @param {string} message */
const linkFailure = (message) => Object.assign(new Error(message), { code: grpc.status.UNAVAILABLE });

export class Player {
  isLeaving = false;
  // With the same key, a new stream gets the foxes of the last one back.
  #hello = { protocolVersion: 1, name: "node-fox", claims: [{ species: "fox" }], key: randomUUID() };
  #done = { decisions: 0, failedDecisions: 0, meals: 0, drinks: 0 };
  /** @type {Map<string, number>} The codes of this stream's reasons. */
  #reasons = new Map();

  /**
   * Plays over one stream, until the run ends or Ctrl-C makes it leave.
   * @param {Server} server
   * @param {string} runId
   */
  async play(server, runId) {
    const client = server.connect();
    const stream = client.play(server.metadata);
    stream.write({ hello: this.#hello });
    this.#reasons.clear();

    // The first Ctrl-C leaves cleanly: the loop goes on until the server says farewell.
    const leave = () => {
      this.isLeaving = true;
      stream.write({ leave: {} });
    };
    process.once("SIGINT", leave);

    /** @type {Species[]} */
    let species = [];
    let answer = emptyAnswer();
    try {
      for await (const response of /** @type {AsyncIterable<PlayResponse>} */ (stream)) {
        const { welcome, percepts: batch, notice, farewell } = response;
        if (welcome && welcome.moment?.runId !== runId) throw linkFailure("its world has just been replaced");
        if (welcome?.world) species = welcome.world.species;
        if (notice) console.error(notice.text);
        if (farewell) return { tick: Number(farewell.moment?.tick), ...this.#done };
        if (!batch) continue;

        const began = performance.now();
        for (const percept of batch.percepts) this.#think(percept, species[percept.species], answer);
        // With this, `ecotone explain` can tell a slow mind from a slow link.
        answer.thinkingMs += performance.now() - began;
        // A large batch comes in parts, and only the last one asks for the answer.
        if (batch.answerExpected) {
          stream.write({ decisions: { moment: batch.moment, ...answer } });
          answer = emptyAnswer();
        }
      }
      throw linkFailure("the stream ended with no farewell");
    } finally {
      process.off("SIGINT", leave);
      stream.cancel();
      client.close();
    }
  }

  /**
   * @param {Percept} percept
   * @param {Species} species
   * @param {Answer} answer
   */
  #think(percept, species, answer) {
    const { agent, outcomes } = percept;
    for (const { kind, status } of outcomes) {
      if (status === "OUTCOME_STATUS_DONE" && kind === "ACTION_KIND_HUNT") this.#done.meals++;
      if (status === "OUTCOME_STATUS_DONE" && kind === "ACTION_KIND_DRINK") this.#done.drinks++;
    }
    try {
      // Prey coming into view does not make a fox due, so it looks twice a second.
      answer.decisions.push({ agent, action: decide(percept, species), wakeAfterSeconds: 0.5 });
      this.#done.decisions++;
    } catch (error) {
      // The fox carries on. The server counts that as time lost, and records the reason.
      const reason = `its mind raised ${error instanceof Error ? error.name : "an error"}`;
      if (!this.#reasons.has(reason)) {
        console.error(`the mind of fox ${agent} failed:`, error);
        this.#reasons.set(reason, this.#reasons.size + 1);
        answer.reasonTexts[this.#reasons.size] = reason;
      }
      answer.failed.push(agent);
      answer.decisions.push({ agent, reason: { code: this.#reasons.get(reason) } });
      this.#done.failedDecisions++;
    }
  }
}
