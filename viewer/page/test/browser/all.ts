// Runs every browser test in one process, so that they share a Chromium. One file can also be run by itself.

import { readdirSync } from "node:fs";

const files = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.ts"));
await Promise.all(files.map((name) => import(`./${name}`)));
