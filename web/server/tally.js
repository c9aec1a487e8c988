// What is known of one answer so far.
import { asManyAsFit, contentFree } from "./calls.js";
import { Judges } from "./judges.js";

/** @import { ModelCall } from "./calls.js" */

export class Tally {
  #beganAt = performance.now();
  #onChange;
  judges = new Judges();
  /** @type {Set<ModelCall>} The route wants them in the order in which they ended. */
  #calls = new Set();
  /** Most SDKs retry unseen, so having seen no failure means none only where they would show. */
  seesRetries = false;
  #toolCalls = 0;
  #toolErrors = 0;
  #isCached = false;
  #hasFailedStream = false;
  /** @type {"error" | "stopped" | undefined} */
  #outcome;
  /** @type {number | undefined} */
  #firstTokenMs;
  /** @type {number | undefined} */
  #durationMs;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /**
   * A call counts from its start, because one that is cut off may still be billed.
   * @param {ModelCall} call
   * @returns {(more: ModelCall) => void} It adds what is learnt of the call later.
   */
  begin(call) {
    const kept = contentFree(call);
    this.#calls.add(kept);
    this.judges.ownCallBegan();
    this.#onChange();
    return (more) => {
      Object.assign(kept, contentFree(more));
      this.#calls.delete(kept);
      this.#calls.add(kept);
      this.judges.ownWorkWentOn();
      this.#onChange();
    };
  }

  /** @param {boolean} failed */
  toolCalled(failed) {
    this.#toolCalls++;
    if (failed) this.#toolErrors++;
    this.judges.ownWorkWentOn();
    this.#onChange();
  }

  cached() {
    this.#isCached = true;
    this.#onChange();
  }

  /**
   * The first stands: a user may leave after an error, and an abort may show as an error.
   * @param {"error" | "stopped"} outcome
   */
  endAs(outcome) {
    if (this.#outcome) return;
    this.#outcome = outcome;
    this.#onChange();
  }

  /** This gives the outcome `error`, unless a fallback then takes over. */
  streamFailed() {
    if (!this.#outcome) this.#hasFailedStream = true;
  }

  streamBegan() {
    this.#hasFailedStream = false;
  }

  tokenCame() {
    this.#firstTokenMs ??= this.#elapsedMs();
  }

  stopTheClock() {
    this.#durationMs = this.#elapsedMs();
  }

  /** The fields of POST /answers. The route works out the ending and the dollars from the calls. */
  facts() {
    const calls = [...this.#calls];
    return {
      calls: asManyAsFit(calls),
      failedCalls: this.seesRetries ? calls.filter((call) => call.failed).length : undefined,
      outcome: this.#hasFailedStream ? "error" : this.#outcome,
      cached: this.#isCached || undefined,
      durationMs: this.#durationMs,
      firstTokenMs: this.#firstTokenMs,
      ...(this.#toolCalls ? { toolCalls: this.#toolCalls, toolErrors: this.#toolErrors } : {}),
    };
  }

  #elapsedMs() {
    return Math.round(performance.now() - this.#beganAt - this.judges.waitedMs);
  }
}
