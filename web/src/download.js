// Save a route's reply as a file.

/** @import { Send } from "./types.js" */
import { h } from "./dom.js";
import { UNREADABLE } from "./failures.js";

/**
 * Rejects with a `Failure`, and saves nothing, unless the reply is of the type that was asked for.
 * A proxy can answer 200 with a page of its own.
 * @param {Send} send @param {string} path @param {string} type @param {string} name
 */
export async function download(send, path, type, name) {
  /** @type {Blob | null} */
  const file = await send("GET", path, undefined, { Accept: type }, "blob");
  if (file?.type.split(";")[0] !== type) throw UNREADABLE;
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
