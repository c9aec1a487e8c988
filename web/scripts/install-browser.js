// Usage: install-browser.js chromium|firefox
// Installs the browser if the tests cannot find it.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { findChromium, findFirefox, UNPACKED_CHROMIUM } from "../test/support/launch.js";

/** @type {(command: string, ...args: string[]) => void} */
const run = (command, ...args) =>
  void execFileSync(command, args, { stdio: "inherit", cwd: new URL("..", import.meta.url) });

const onDebian =
  existsSync("/etc/os-release") && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"));

function installChromium() {
  // Debian's packages bring the system libraries that Playwright's download leaves out.
  if (onDebian) run("sh", "scripts/unpack-chromium.sh", UNPACKED_CHROMIUM);
  else run("npx", "playwright-core", "install", "chromium", "--no-shell");
}

function installFirefox() {
  if (!onDebian || process.getuid?.() !== 0) {
    console.error("These tests need Firefox. Install it, or set FIREFOX to its path.");
    process.exit(1);
  }
  process.env.DEBIAN_FRONTEND = "noninteractive";
  run("apt-get", "update", "-qq");
  run("apt-get", "install", "-qq", "--no-install-recommends", "firefox-esr", "fonts-inter");
}

const [browser] = process.argv.slice(2);
if (browser === "chromium" && !findChromium()) installChromium();
if (browser === "firefox" && !findFirefox()) installFirefox();
