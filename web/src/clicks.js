// A click is kept in local storage until it is saved, for other tabs and for a reload.

/** @import { Click } from "./types.js" */

const PREFIX = "response-feedback ";

/** The server orders clicks by our clock for a minute. @param {Click} click */
export const isFresh = ({ at }) => Date.now() - at < 60_000;

/** @param {string} key @param {Click} click */
export function share(key, click) {
  try {
    localStorage[PREFIX + key] = JSON.stringify(click);
    for (const [name, json] of Object.entries(localStorage)) {
      const kept = name.startsWith(PREFIX) && JSON.parse(json);
      if (kept && (kept.state === "saved" || !isFresh(kept))) localStorage.removeItem(name);
    }
  } catch {} // Storage can be forbidden, or full.
}

/** @param {string} key @returns {Click | undefined} */
export function recall(key) {
  try {
    return [JSON.parse(localStorage[PREFIX + key])].find(isFresh);
  } catch {}
}

/** @param {(key: string, click: Click) => void} hear */
export const onShared = (hear) =>
  globalThis.window?.addEventListener("storage", ({ key, newValue }) => {
    if (newValue && key?.startsWith(PREFIX)) hear(key.slice(PREFIX.length), JSON.parse(newValue));
  });
