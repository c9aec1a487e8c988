// The route's latest replies, which stand in for it while it fails.

/** @import { Api } from "../src/types.js" */
/** @typedef {Api["ChosenArm"]} Reply */
/** @typedef {Pick<Reply, "arm" | "mark">} Arm */
/** @typedef {{ rollout: string, labels: string, userId: string, sessionId: string }} Question */
/** @typedef {{ number: number, wall: number, monotonic: number }} Moment */
/** @typedef {{ reply: Reply, askedAt: Moment }} Seen */

const MOST_REMEMBERED = 10_000;

export class LastArms {
  #asked = 0;
  /** @type {Map<string, Seen>} In each map, the oldest comes first. */
  #byAsker = new Map();
  /** @type {Map<string, Seen>} */
  #byLabels = new Map();
  /** @type {Map<string, Seen>} These have the last reply that gave every user control. */
  #stops = new Map();

  /**
   * Call it before asking, so that a request that hung cannot undo a later one.
   * @param {Question} question
   * @returns {(reply: Reply) => void}
   */
  expect(question) {
    const askedAt = { number: ++this.#asked, wall: Date.now(), monotonic: performance.now() };
    const keys = keysOf(question);
    return (reply) => {
      remember(this.#byAsker, keys[reply.splitBy ?? "user"], { reply, askedAt });
      remember(this.#byLabels, keys.labels, { reply, askedAt });
      if (!reply.mark) remember(this.#stops, question.rollout, { reply, askedAt });
    };
  }

  /**
   * @param {Question} question
   * @returns {Arm | undefined}
   */
  armFor(question) {
    const keys = keysOf(question);
    const stoppedAt = this.#stops.get(question.rollout)?.askedAt.number ?? 0;
    /** @param {Seen | undefined} seen */
    const ifSinceTheStop = (seen) => (seen && seen.askedAt.number > stoppedAt ? seen : undefined);
    const latest = ifSinceTheStop(this.#byLabels.get(keys.labels));
    if (!latest) return undefined;
    const { keptMark, cause, splitBy } = latest.reply;
    const own = ifSinceTheStop(this.#byAsker.get(keys[splitBy ?? "user"]));
    const isCurrent = own && own.reply.keptMark === keptMark && own.reply.cause === cause;
    if (isCurrent && secondsSince(own.askedAt) < own.reply.usableSeconds) return own.reply;
    return keptMark ? { arm: "candidate", mark: keptMark } : undefined;
  }
}

/** @param {Question} question */
function keysOf({ rollout, labels, userId, sessionId }) {
  return {
    labels: JSON.stringify([rollout, labels]),
    user: JSON.stringify([rollout, labels, userId]),
    conversation: JSON.stringify([rollout, labels, userId, sessionId]),
  };
}

/**
 * @param {Map<string, Seen>} map
 * @param {string} key
 * @param {Seen} seen
 */
function remember(map, key, seen) {
  if (seen.askedAt.number < (map.get(key)?.askedAt.number ?? 0)) return;
  map.delete(key);
  map.set(key, seen);
  const [oldest] = map.keys();
  if (map.size > MOST_REMEMBERED) map.delete(oldest);
}

/**
 * The monotonic clock stops while Lambda freezes a process, and the wall clock can be set.
 * @param {Moment} moment
 */
function secondsSince({ wall, monotonic }) {
  return Math.max(Math.abs(Date.now() - wall), performance.now() - monotonic) / 1000;
}
