// Usage: with-demo.js PATH_OF_RESPONSE_FEEDBACK NODE_ARGUMENTS...
// The demo takes seconds to start, so all the test files share one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { startServer } from "../test/support/demo.js";

const [command, ...nodeArguments] = process.argv.slice(2);
const demo = await startServer(command, "demo", /(http:\S+)\/ .*\nexport ([^\n]+)\n/s, process.env);
const [url, table] = demo.printed;
const child = spawn(process.execPath, nodeArguments, {
  stdio: "inherit",
  env: {
    ...process.env,
    DEMO_URL: url,
    DEMO_TABLE: table,
    DEMO_COMMAND: resolve(command),
  },
});
process.once("SIGTERM", () => child.kill());
const [code] = await once(child, "exit");
process.exit(code ?? 1);
