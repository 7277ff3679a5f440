// Drives the foxes of a running world:   npm ci && node main.js [HOST:PORT]
// ECOTONE_TOKEN gives a token, and ECOTONE_CA the file of a certificate to trust, which turns TLS on.

import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { decide } from "./fox.js";

/** @import { ProtoGrpcType } from "./generated/agent.js" */
/** @import { Decision } from "./generated/ecotone/v1/Decision.js" */
/** @import { PlayResponse__Output as PlayResponse } from "./generated/ecotone/v1/PlayResponse.js" */
/** @import { Species__Output as Species } from "./generated/ecotone/v1/Species.js" */

const { ECOTONE_SERVER, ECOTONE_TOKEN, ECOTONE_CA } = process.env;
const address = process.argv[2] ?? ECOTONE_SERVER ?? "127.0.0.1:7420";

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

const credentials = ECOTONE_CA
  ? grpc.credentials.createSsl(readFileSync(ECOTONE_CA))
  : grpc.credentials.createInsecure();
const metadata = new grpc.Metadata();
if (ECOTONE_TOKEN) metadata.set("authorization", `Bearer ${ECOTONE_TOKEN}`);

const client = new ecotone.v1.AgentService(address, credentials);
const stream = client.play(metadata);
stream.write({ hello: { protocolVersion: 1, name: "node-fox", claims: [{ species: "fox" }] } });

/** @type {Species[]} */
let species = [];
/** @type {Decision[]} */
let decisions = [];
let thinkingMs = 0;
const done = { meals: 0, drinks: 0 };

stream.on("data", (/** @type {PlayResponse} */ { welcome, percepts: batch, notice, farewell }) => {
  if (welcome?.world) species = welcome.world.species;
  if (notice) console.error(notice.text);
  if (farewell) {
    console.log(JSON.stringify({ tick: Number(farewell.moment?.tick), ...done }));
    stream.end();
  }
  if (!batch) return;

  const began = performance.now();
  for (const percept of batch.percepts) {
    for (const { kind, status } of percept.outcomes) {
      if (status === "OUTCOME_STATUS_DONE" && kind === "ACTION_KIND_HUNT") done.meals++;
      if (status === "OUTCOME_STATUS_DONE" && kind === "ACTION_KIND_DRINK") done.drinks++;
    }
    // Prey coming into view does not make a fox due, so it looks twice a second.
    decisions.push({
      agent: percept.agent,
      action: decide(percept, species[percept.species]),
      wakeAfterSeconds: 0.5,
    });
  }
  // With this, `ecotone explain` can tell a slow mind from a slow link.
  thinkingMs += performance.now() - began;
  // A large batch comes in parts, and only the last one asks for the answer.
  if (batch.answerExpected) {
    stream.write({ decisions: { moment: batch.moment, decisions, thinkingMs } });
    decisions = [];
    thinkingMs = 0;
  }
});

stream.on("error", (error) => {
  console.error(`${address}: ${error.message}`);
  process.exitCode = 1;
});
stream.on("status", () => client.close());

// The first Ctrl-C leaves cleanly: the loop above goes on until the server says farewell.
process.once("SIGINT", () => stream.write({ leave: {} }));
