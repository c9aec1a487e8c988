// Posts scores. Each is checked here first, so that no text can leave the process in one.
import { Problem } from "./problems.js";
import { SCORES, Writer } from "./writer.js";

/** @import { Problems } from "./problems.js" */
/** @import { SignedApi } from "./signed-api.js" */

/**
 * @typedef {object} GivenScore
 * @property {string | number} userId
 * @property {string | number} sessionId
 * @property {string | number} messageId
 * @property {string} name A code, such as `helpful`.
 * @property {boolean | number} value From 0 to 1. Higher is better.
 * @property {string | number | null} [version] A code. Versions are never compared with each other.
 */

const CODE = /^[\w.:-]{1,64}$/;

export class Scorer {
  #problems;
  /** It is not the answers' own, so that a flood of scores cannot crowd them out. */
  #writer;
  /** @type {Map<string, Promise<void>>} The last write of each score that is still under way. */
  #latest = new Map();

  /**
   * @param {SignedApi} api
   * @param {Problems} problems
   */
  constructor(api, problems) {
    this.#problems = problems;
    this.#writer = new Writer(api, problems, SCORES);
  }

  /**
   * Waits a little for its write, and never rejects.
   * @param {() => GivenScore} given
   * @param {string} [answeredAt] The start of the attempt that it belongs to.
   */
  async give(given, answeredAt) {
    try {
      const body = { ...checked(given()), answeredAt };
      const key = [body.userId, body.sessionId, body.messageId, body.name].join(" ");
      // A repeat replaces, so a retry of the earlier one must not land after it.
      const write = this.#writer.write(() => body, this.#latest.get(key));
      this.#latest.set(key, write);
      write.then(() => this.#latest.get(key) === write && this.#latest.delete(key));
      await this.#writer.waitFor(write);
    } catch (error) {
      this.#problems.report(SCORES.lost, error);
    }
  }

  flush() {
    return this.#writer.flush();
  }
}

/** @param {GivenScore} given */
function checked(given) {
  const { userId, sessionId, messageId, name, value, version } = given ?? {};
  const hasVersion = String(version ?? "").trim() !== "";
  if (typeof value !== "boolean" && !(typeof value === "number" && value >= 0 && value <= 1)) {
    throw new Problem(
      "value: must be true or false, or a number from 0 to 1, where higher is better",
    );
  }
  return {
    ...{ userId, sessionId, messageId, value },
    name: code("name", name, "helpful"),
    version: hasVersion
      ? code("version", Number.isInteger(version) ? String(version) : version, "v2")
      : undefined,
  };
}

/** @param {string} field @param {unknown} given @param {string} example */
function code(field, given, example) {
  const typed = typeof given === "string" ? given.trim().toLowerCase() : "";
  if (CODE.test(typed)) return typed;
  throw new Problem(`${field}: must be 1 to 64 letters, digits or . _ : -, such as ${example}`);
}
