const LOCALE = "en-US";

/**
 * `toLocaleString` makes a formatter for each call, which would take half of a report's time.
 * @template Options, Formatter
 * @param {new (locale: string, options: Options) => Formatter} Kind
 * @returns {(options: Options) => Formatter}
 */
function madeOnce(Kind) {
  /** @type {Record<string, Formatter>} */
  const made = {};
  return (options) => (made[JSON.stringify(options)] ??= new Kind(LOCALE, options));
}
const [numbers, dates] = [madeOnce(Intl.NumberFormat), madeOnce(Intl.DateTimeFormat)];

/** @param {number} value */
export const count = (value) => value.toLocaleString(LOCALE);

/**
 * Multiplying by 100 first could tip a half the other way than in the server's sentences.
 * @param {number} rate @param {number} decimals
 */
const inPercent = (rate, decimals) =>
  numbers({ style: "percent", minimumFractionDigits: decimals }).format(rate).slice(0, -1);

/** @param {number} rate */
export const percent = (rate) => `${wholePercent(rate)}%`;

/** @param {{ low: number, high: number }} interval */
export const range = ({ low, high }) => `${inPercent(low, 0)}–${inPercent(high, 0)}%`;

/** A rate in every 100, to one decimal. @param {number} rate */
export const inTenths = (rate) => inPercent(rate, 1);

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${fixed(ms, 0)} ms` : `${fixed(ms / 1000, 1)} s`);

/** @param {number} difference */
export const points = (difference) =>
  `${difference < 0 ? "−" : "+"}${inPercent(Math.abs(difference), 1)}`;

/** For figures that are set beside a difference in points. @param {number} rate */
export const tenths = (rate) => (rate > 0 && rate < 0.0005 ? "<0.1" : inPercent(rate, 1));

/** It rounds as the server's sentences do, which `toFixed` does not. @param {number} value @param {number} decimals */
export const fixed = (value, decimals) =>
  numbers({ minimumFractionDigits: decimals, maximumFractionDigits: decimals }).format(value);

/** @param {number} usd @param {number} decimals */
const withDecimals = (usd, decimals) => `$${fixed(usd, decimals)}`;

/** Under a dollar it keeps four decimals, so that two costs and their difference add up. @param {number} usd */
const decimalsOf = (usd) => (usd >= 1 || usd === 0 ? 2 : usd >= 0.001 ? 4 : 6);

/** @param {number} usd */
export const dollars = (usd) => withDecimals(usd, decimalsOf(usd));

/** As the server's sentences give a sum: with cents only under $100. @param {number} usd */
export const roundDollars = (usd) => withDecimals(usd, usd >= 100 ? 0 : 2);

/** Whatever its size, because it stands beside the costs of other answers. @param {number} usd */
export const dollarsForOne = (usd) => withDecimals(usd, Math.max(decimalsOf(usd), 4));

/**
 * Formats the parts of a total alike. The largest takes up what rounding the others left over.
 * @param {number[]} parts @param {number} total
 */
export function addingUp(parts, total) {
  const decimals = decimalsOf(total);
  const rounded = parts.map((usd) => Number(usd.toFixed(decimals)));
  const leftOver = Number(total.toFixed(decimals)) - rounded.reduce((sum, usd) => sum + usd, 0);
  rounded[parts.indexOf(Math.max(...parts))] += leftOver;
  return rounded.map((usd) => withDecimals(Math.abs(usd), decimals));
}

/**
 * The server has already counted its days in a zone, so a date is shown as it is written.
 * @param {string} date Such as 2026-12-01. @param {Intl.DateTimeFormatOptions} [more]
 */
export const day = (date, more) =>
  dates({ month: "short", day: "numeric", timeZone: "UTC", ...more }).format(new Date(date));

/** A moment's date, at the offset that it is written with. @param {string} iso */
export const dateOf = (iso) => iso.slice(0, 10);

/** A moment's date in a zone. @param {string} iso @param {string | undefined} timeZone */
export function dateIn(iso, timeZone) {
  try {
    return new Date(iso).toLocaleDateString("sv", { timeZone: timeZone ?? "UTC" }); // Year first.
  } catch {
    return dateOf(iso); // A zone that this browser does not know.
  }
}

/** @param {string} iso With an offset. @param {string | null | undefined} timeZone */
export function moment(iso, timeZone) {
  /** @type {Intl.DateTimeFormatOptions} */
  const time = {
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    timeZoneName: "short",
  };
  try {
    return day(iso, { ...time, timeZone: timeZone ?? "UTC" });
  } catch {
    return day(iso, time); // A zone that this browser does not know. The text then says UTC.
  }
}

/** One down in 300 is not "0%". @param {number} rate */
function wholePercent(rate) {
  const whole = inPercent(rate, 0);
  if (whole === "0" && rate > 0) return "<1";
  return whole === "100" && rate < 1 ? ">99" : whole;
}

/** @typedef {(key: string, values?: Record<string, string | number | null | undefined>) => string} Say */

/**
 * A label's pieces, with its placeholders filled. "{n} {n:day|days}" gives "1 day" or "2 days".
 * @param {string} label @param {Record<string, unknown>} values
 */
const piecesOf = (label, values) =>
  label.split(/\{(\w+(?::[^{}|]*\|[^{}|]*)?)\}/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const [name, one, several] = piece.split(/[:|]/);
    const value = /** @type {any} */ (values[name]);
    if (value == null) return `{${piece}}`;
    if (several !== undefined) return `${value.textContent ?? value}` === "1" ? one : several;
    return typeof value === "number" ? count(value) : value;
  });

/**
 * Looks a label up and fills its {placeholders}. A code with no label stands for itself.
 * @param {import("./types.js").Labels} labels
 * @returns {Say}
 */
export const sayer =
  (labels) =>
  (key, values = {}) =>
    Object.hasOwn(labels, key) ? piecesOf(labels[key], values).join("") : key;

/**
 * As `say`, where a placeholder can be an element, such as a link.
 * @param {Say} say @param {string} key @param {Record<string, unknown>} values
 */
export const sayWith = (say, key, values) => piecesOf(say(key), values);

/** @param {string[]} words */
export const listed = (words) => new Intl.ListFormat(LOCALE).format(words);
