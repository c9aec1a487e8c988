// Which arm of a rollout an answer is in. The route reads the rollouts every 30 s, so each one asks.
import { LastArms } from "./last-arms.js";
import { Problem } from "./problems.js";
import { CircuitBreaker, LATE } from "./waiting.js";

/** @import { Labels } from "./labels.js" */
/** @import { Arm, Question, Reply } from "./last-arms.js" */
/** @import { Problems } from "./problems.js" */
/** @import { SignedApi } from "./signed-api.js" */

const WAIT_MS = 1000;
/** @type {Arm} */
const OUTSIDE_THE_TRIAL = { arm: "control", mark: null };

export class Chooser {
  #api;
  #problems;
  #breaker = new CircuitBreaker(WAIT_MS);
  #lastArms = new LastArms();

  /**
   * @param {SignedApi} api
   * @param {Problems} problems
   */
  constructor(api, problems) {
    this.#api = api;
    this.#problems = problems;
  }

  /**
   * While the API fails, its last replies stand in for as long as they said that they could.
   * @param {string} rollout
   * @param {{ userId: string, sessionId: string }} asker
   * @param {Labels} labels
   * @returns {Promise<Arm>}
   */
  async armOf(rollout, asker, { control, candidate }) {
    const labels = String(
      new URLSearchParams({ controlLabel: control, candidateLabel: candidate }),
    );
    const question = { rollout, labels, ...asker };
    const result = this.#breaker.hasRoom
      ? await this.#breaker.waitFor(
          this.#ask(question).then(
            (reply) => ({ reply, error: undefined }),
            (error) => ({ reply: undefined, error }),
          ),
        )
      : LATE;
    if (result !== LATE && result.reply) {
      if (result.reply.cause === "untested") {
        this.#problems.reportOnce(
          `choose gives control, as ${rollout} did not test ${candidate}. Start a new run to test it.`,
        );
      }
      return result.reply;
    }
    const cause = result === LATE ? new Problem("The API did not answer in time.") : result.error;
    const arm = this.#lastArms.armFor(question);
    this.#problems.report(`choose gives ${arm ? "the last known arm" : "control"}`, cause);
    return arm ?? OUTSIDE_THE_TRIAL;
  }

  /** @param {Question} question */
  async #ask(question) {
    const { rollout, userId, sessionId, labels } = question;
    const asker = new URLSearchParams({ userId, ...(sessionId && { sessionId }) });
    const path = `/rollouts/${encodeURIComponent(rollout)}/arm`;
    const remember = this.#lastArms.expect(question);
    /** @type {Reply} */
    const reply = await this.#breaker.watch(this.#api.send(`${path}?${asker}&${labels}`));
    if (reply?.arm !== "control" && reply?.arm !== "candidate") {
      throw new Problem("The reply names no arm. Check the URL.");
    }
    if (reply.cause === "stateUnknown") throw new Problem("The API could not read the rollouts.");
    remember(reply);
    return reply;
  }
}
