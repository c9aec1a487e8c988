import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

/** @param {string[]} names */
function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const UNPACKED_CHROMIUM = fileURLToPath(
  new URL("../../../.tools/chromium", import.meta.url),
);

// A headless shell comes first, because it opens a page for a fraction of a full browser's work.
export const findChromium = () =>
  process.env.CHROMIUM ||
  [join(UNPACKED_CHROMIUM, "chromium")].find(existsSync) ||
  onPath("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome") ||
  [chromium.executablePath()].find(existsSync);

export const findFirefox = () =>
  process.env.FIREFOX ||
  onPath("firefox-esr", "firefox") ||
  ["/Applications/Firefox.app/Contents/MacOS/firefox"].find(existsSync);

export const launchChromium = () =>
  chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });

// Stock Firefox, over WebDriver BiDi. Playwright 1.66 sends a command that Firefox 153 lacks.
export const launchFirefox = () =>
  firefox.launch({ channel: "moz-firefox", executablePath: findFirefox() });
