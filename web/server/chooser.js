// Which arm of a rollout a user is in. The route reads the rollouts every 30 s, so each answer asks.
import { Problem } from "./problems.js";
import { CircuitBreaker, LATE } from "./waiting.js";

/** @import { Api } from "../src/types.js" */
/** @import { Problems } from "./problems.js" */
/** @import { SignedApi } from "./signed-api.js" */
/** @typedef {Api["ChosenArm"]} Arm */

const WAIT_MS = 1000;
// Python uses a reading for ten minutes, and the route's may already be 30 s old.
const USABLE_MS = 570_000;
const MOST_REMEMBERED = 10_000;
/** @type {Arm} */
const OUTSIDE_THE_TRIAL = { arm: "control", mark: null };

export class Chooser {
  #api;
  #problems;
  #breaker = new CircuitBreaker(WAIT_MS);
  /** @type {Map<string, { arm: Arm, at: number }>} The oldest comes first. */
  #lastSeen = new Map();

  /**
   * @param {SignedApi} api
   * @param {Problems} problems
   */
  constructor(api, problems) {
    this.#api = api;
    this.#problems = problems;
  }

  /**
   * While the API fails, a user stays in the arm that it last gave them.
   * @param {string} rollout
   * @param {string} userId
   * @returns {Promise<Arm>}
   */
  async armOf(rollout, userId) {
    const path = `/rollouts/${encodeURIComponent(rollout)}/arm?userId=${encodeURIComponent(userId)}`;
    const reply = this.#breaker.hasRoom
      ? await this.#breaker.waitFor(
          this.#ask(path).then(
            (arm) => ({ arm, error: undefined }),
            (error) => ({ arm: undefined, error }),
          ),
        )
      : LATE;
    if (reply !== LATE && reply.arm) return reply.arm;
    const cause = reply === LATE ? new Problem("The API did not answer in time.") : reply.error;
    const last = this.#lastSeen.get(path);
    const arm = last && Date.now() - last.at <= USABLE_MS ? last.arm : undefined;
    this.#problems.report(`choose gives ${arm ? "the user's last arm" : "control"}`, cause);
    return arm ?? OUTSIDE_THE_TRIAL;
  }

  /** @param {string} path */
  async #ask(path) {
    const at = Date.now();
    /** @type {Arm} */
    const arm = await this.#breaker.watch(this.#api.send(path));
    if (arm?.arm !== "control" && arm?.arm !== "candidate") {
      throw new Problem("The reply names no arm. Check the URL.");
    }
    // A request that hung must not undo a later one.
    if (at < (this.#lastSeen.get(path)?.at ?? 0)) return arm;
    this.#lastSeen.delete(path);
    this.#lastSeen.set(path, { arm, at });
    const [oldest] = this.#lastSeen.keys();
    if (this.#lastSeen.size > MOST_REMEMBERED) this.#lastSeen.delete(oldest);
    return arm;
  }
}
