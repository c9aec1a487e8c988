import { spawn } from "node:child_process";
import { once } from "node:events";

/**
 * Runs a program on a free port, until it has printed that it is ready.
 * @param {string} command Its path.
 * @param {string} subcommand @param {RegExp} ready @param {NodeJS.ProcessEnv} settings
 */
export async function startServer(command, subcommand, ready, settings) {
  const server = spawn(command, [subcommand, "--port", "0"], {
    env: { POWERTOOLS_LOG_LEVEL: "ERROR", ...settings },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const stop = () => void server.kill();
  process.once("exit", stop);
  await once(server, "spawn");
  let welcome = "";
  for await (const text of server.stdout.iterator({ destroyOnReturn: false })) {
    welcome += text;
    const printed = ready.exec(welcome)?.slice(1);
    if (printed) return { printed, stop };
  }
  throw new Error(`The server stopped before it was ready.\n${welcome}`);
}
