// Installs the browsers that the tests need and cannot find.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { findChromium, findFirefox } from "../test/support/launch.js";

/** @type {(command: string, ...args: string[]) => void} */
const run = (command, ...args) =>
  void execFileSync(command, args, { stdio: "inherit", cwd: new URL("..", import.meta.url) });

const onDebian =
  existsSync("/etc/os-release") && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"));
const missing = [
  ...(findChromium() ? [] : ["chromium", "fonts-inter"]),
  ...(findFirefox() ? [] : ["firefox-esr"]),
];

if (missing.length && onDebian && process.getuid?.() === 0) {
  // Debian's packages bring the system libraries that Playwright's download leaves out.
  process.env.DEBIAN_FRONTEND = "noninteractive";
  run("apt-get", "update", "-qq");
  run("apt-get", "install", "-qq", "--no-install-recommends", ...missing);
}
if (!findChromium()) run("npx", "playwright-core", "install", "chromium", "--no-shell");
if (!findFirefox()) {
  console.error("The tests need Firefox. Install it, or set FIREFOX to its path.");
  process.exit(1);
}
