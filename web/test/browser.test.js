// Every file of fleet/ and sessions/ in one process, so that they share a browser and the demo's
// slow replies. Each also runs by itself.
import { readdirSync } from "node:fs";
import { test } from "node:test";

const loading = (async () => {
  // Sessions come last, because each one that a test rates makes every later report slower.
  for (const folder of ["fleet", "sessions"])
    for (const name of readdirSync(new URL(folder, import.meta.url)))
      await import(`./${folder}/${name}`);
})();

// The others wait behind this one, so each file has its replies before a test changes the data.
test("every file loads", () => loading);
