/** @import { Say } from "./format.js" */
import { h } from "./dom.js";

export const TABLE_LABELS = { table: "Table", tableOf: "Table: {name}", date: "Date" };
const LONG_CELL = 28; // Characters. On a phone, such a cell takes two columns.

/** @typedef {string | { text: string }} Column A label's key, or a name from the data. */

/** @param {string} label @param {Column[]} columns @param {unknown[][]} rows @param {Say} say */
export function scrollingTable(label, columns, rows, say) {
  const names = columns.map((column) => (typeof column === "string" ? say(column) : column.text));
  const head = h(
    "tr",
    {},
    names.map((name) => h("th", { scope: "col" }, name)),
  );
  /** @param {unknown} content @param {number} at */
  const cell = (content, at) => {
    const made = h("td", { "data-column": names[at + 1] }, content);
    made.classList.toggle("long", `${made.textContent}`.length > LONG_CELL);
    return made;
  };
  const body = rows.map(([first, ...rest]) =>
    h("tr", {}, h("th", { scope: "row" }, first), rest.map(cell)),
  );
  // Focusable, so that a keyboard can scroll it.
  return h(
    "div",
    { class: "scrolling", tabindex: 0, role: "group", "aria-label": label },
    h("table", {}, h("thead", {}, head), h("tbody", {}, body)),
  );
}

/** @param {string} name @param {Column[]} columns @param {unknown[][]} rows @param {Say} say */
export function foldedTable(name, columns, rows, say) {
  const label = say("tableOf", { name });
  return h(
    "details",
    { part: "table" },
    h("summary", { "aria-label": label }, say("table")),
    scrollingTable(label, columns, rows, say),
  );
}
