// Reads one model call from the parts that the Vercel AI SDK 6 gives a middleware.

/** @import { ModelCall } from "./calls.js" */
/** @typedef {"webSearches" | "storageSearches" | "codeExecutions" | "generatedImages"} Fee */

/** @type {Record<string, Fee | undefined>} OpenAI bills for these, and its usage leaves them out. */
const FEES = {
  "openai.web_search": "webSearches",
  "openai.web_search_preview": "webSearches",
  "openai.file_search": "storageSearches",
  "openai.code_interpreter": "codeExecutions",
  "openai.image_generation": "generatedImages",
};
const FREE_ACTIONS = ["openPage", "findInPage"];

export class AiSdkCall {
  hasOutput = false;
  #params;
  #update;
  /** @type {string | undefined} */
  #finishedBy;
  /** @type {{ [fee in Fee]?: number }} */
  #fees = {};

  /**
   * @param {any} params
   * @param {(more: ModelCall) => void} update
   */
  constructor(params, update) {
    this.#params = params;
    this.#update = update;
  }

  /** @param {any} part */
  read(part) {
    // This is said at once, because a call that fails after some output is not free.
    if (!this.hasOutput && isOutput(part)) {
      this.hasOutput = true;
      this.#update({ hasOutput: true });
    }
    if (part.type === "response-metadata") this.#update({ model: part.modelId });
    if (part.type === "error") this.#update({ failed: true });
    if (part.type === "tool-result" && !part.preliminary) this.#countFee(part);
    if (part.type === "finish") this.#finish(part);
  }

  /** A call that never finished has failed, unless the user stopped it. */
  end() {
    if (!this.#finishedBy && this.abortedAs !== "stopped") this.#update({ failed: true });
  }

  /** The outcome, if the signal came before the model's last word. A timeout is not a choice. */
  get abortedAs() {
    const signal = this.#params.abortSignal;
    const hadMoreToSay = !this.#finishedBy || this.#finishedBy === "tool-calls";
    if (!(signal?.aborted && hadMoreToSay)) return undefined;
    return signal.reason?.name === "TimeoutError" ? "error" : "stopped";
  }

  /** @param {any} toolResult */
  #countFee({ toolName, result }) {
    const tool = this.#params.tools?.find((/** @type {any} */ { name }) => name === toolName);
    const fee = FEES[tool?.id];
    if (fee && !FREE_ACTIONS.includes(result?.action?.type)) {
      this.#fees[fee] = (this.#fees[fee] ?? 0) + 1;
    }
  }

  /** @param {any} finish */
  #finish({ usage, finishReason: { unified, raw }, providerMetadata }) {
    this.#finishedBy = unified;
    const { openai, azure, google, vertex } = providerMetadata ?? {};
    const queries = (google ?? vertex)?.groundingMetadata?.webSearchQueries?.length;
    this.#update({
      usage: asAnAppSeesIt(usage),
      finishReason: unified === "other" ? raw : unified,
      failed: unified === "error" || undefined,
      hasOutput: this.hasOutput || "generatedImages" in this.#fees,
      // Of OpenAI's chat API, the SDK gives only the tier that was asked for.
      serviceTier:
        (openai ?? azure)?.serviceTier ?? this.#params.providerOptions?.openai?.serviceTier,
      webSearches: queries,
      ...this.#fees,
    });
  }
}

/**
 * Gives a whole reply as the parts that would have streamed it.
 * @param {any} result
 */
export function partsOf({ content, response, usage, finishReason, providerMetadata }) {
  return [
    { type: "response-metadata", modelId: response?.modelId },
    ...content,
    { type: "finish", usage, finishReason, providerMetadata },
  ];
}

/**
 * Reasoning is not output, and nor is a search that the provider ran itself.
 * @param {any} part
 */
function isOutput({ type, text, delta, providerExecuted }) {
  if (type === "text" || type === "text-delta") return /\S/.test(text ?? delta);
  if (type === "tool-input-start" || type === "tool-call") return !providerExecuted;
  return type === "file" || type === "tool-approval-request";
}

/**
 * The route knows the SDK's usage in this shape, which is not the one that a middleware gets.
 * @param {any} usage
 */
function asAnAppSeesIt({ inputTokens: input, outputTokens: output, raw }) {
  return {
    inputTokens: input.total,
    inputTokenDetails: { cacheReadTokens: input.cacheRead, cacheWriteTokens: input.cacheWrite },
    outputTokens: output.total,
    outputTokenDetails: { reasoningTokens: output.reasoning },
    raw,
  };
}
