// Reaching a world server, and telling this client's world from another at the same address.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, URL } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

/** @import { ProtoGrpcType } from "./generated/agent.js" */
/** @import { DescribeResponse__Output as Description } from "./generated/ecotone/v1/DescribeResponse.js" */

const RETRY_MS = 250;
const CONNECT_MS = 10_000;
/** How gRPC words a bad address and a bad certificate. It gives them the status of a server that is away. */
const MISDIRECTED = /name resolution failed|failed to parse|bad_port|certificate|\b(ssl|tls)\b/i;

const definition = loadSync("ecotone/v1/agent.proto", {
  includeDirs: [fileURLToPath(new URL("../../proto/proto", import.meta.url))],
  longs: String, // Ids and ticks have 64 bits, which a number cannot hold.
  enums: String,
  defaults: true,
  oneofs: true,
});
const { ecotone } = /** @type {ProtoGrpcType} */ (
  /** @type {unknown} */ (grpc.loadPackageDefinition(definition))
);

/**
 * @param {unknown} error
 * @returns {error is Error} Whether the link broke. Any other error is the server's refusal, or a bug.
 */
export function isLinkFailure(error) {
  const { UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED } = grpc.status;
  const code = /** @type {grpc.ServiceError} */ (error).code;
  return [UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED].includes(code);
}

export class Server {
  #credentials;
  /** @type {Description | undefined} */
  #lastWorld;
  metadata = new grpc.Metadata();

  /**
   * @param {string} address
   * @param {string} [token]
   * @param {string} [authorityFile]
   */
  constructor(address, token, authorityFile) {
    this.address = address;
    this.#credentials = authorityFile
      ? grpc.credentials.createSsl(readFileSync(authorityFile))
      : grpc.credentials.createInsecure();
    if (token) this.metadata.set("authorization", `Bearer ${token}`);
  }

  connect() {
    return new ecotone.v1.AgentService(this.address, this.#credentials, {
      // Pings notice a link that has been cut.
      "grpc.keepalive_time_ms": 2_000,
      "grpc.keepalive_timeout_ms": 8_000,
      // A shared connection would bring along the back-off of an earlier failure.
      "grpc.use_local_subchannel_pool": 1,
    });
  }

  /**
   * Waits for the server. After the first call, it takes only the same world, or a renewal, resume or restart of it.
   * @param {number} seconds
   * @returns {Promise<string>} The id of its run.
   */
  async findWorld(seconds) {
    const found = await this.#awaitDescription(seconds);
    const last = this.#lastWorld;
    if (last && found.runId !== last.runId && found.origin !== last.origin) {
      const title = `${found.world?.name}, seed ${found.world?.seed}`;
      throw new Error(`an unrelated world (${title}) has taken ${this.address}: start again to join it`);
    }
    this.#lastWorld = found;
    return found.runId;
  }

  /** @param {number} seconds */
  async #awaitDescription(seconds) {
    const giveUpAt = Date.now() + 1000 * seconds;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#describe();
      } catch (error) {
        if (!isLinkFailure(error)) throw error;
        const isMisdirected = !this.#lastWorld && MISDIRECTED.test(error.message);
        if (isMisdirected || Date.now() >= giveUpAt) {
          throw new Error(`cannot reach a world server at ${this.address}: ${error.message}`, {
            cause: error,
          });
        }
      }
      if (attempt === 0) console.error(`waiting up to ${seconds} s for a world server at ${this.address}`);
      await sleep(RETRY_MS);
    }
  }

  /** @returns {Promise<Description>} */
  #describe() {
    const client = this.connect();
    return new Promise((resolve, reject) => {
      client.describe({}, this.metadata, { deadline: Date.now() + CONNECT_MS }, (error, description) => {
        client.close();
        if (description) resolve(description);
        else reject(error);
      });
    });
  }
}
