/** @import { Api } from "./types.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
import { muted } from "./admin-element.js";
import { answerRow, ROW_CSS, ROW_LABELS } from "./answer-row.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { failureView } from "./failures.js";
import { moment } from "./format.js";
import { actions, queryOf } from "./links.js";
import { QueryElement } from "./query-element.js";
import { applyButton, field, option } from "./query-form.js";
import { REASONS } from "./thumbs-view.js";
import { folded, zoneField } from "./time-zones.js";
import { dimensionName, filterPhrases, windowPhrase } from "./words.js";

const PAGE = 25;
const HAS_OFFSET = /:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/;
const NOT_FILTERS = `days from to since until value reason unjudged sample seed limit next_token
  dimension key joined splitAt baseline margin guardMargin maxDuration maxCost slowAfterMs timeZone`
  .split(/\s+/)
  .map(folded);

const LABELS = {
  ...ROW_LABELS,
  value: "Thumb",
  reason: "Reason",
  judge: "Judge",
  unjudged: "Not judged yet",
  sample: "Sample size (optional)",
  seed: "Sample seed",
  shown: "Showing {n}, newest first",
  shownAll: "{n} in all, newest first",
  sampled: "A sample of {size} from {drawnFrom}, by {users} people",
  withCost: "only with a cost record",
  withoutCost: "only with no cost record",
  none: "No rated answer matches.",
  noneYet: "No match among the newest answers. There are older ones to look through.",
  more: "Show more",
  csv: "Download CSV",
  jsonl: "Download JSON Lines",
  sameSample: "Link to this sample",
  sampleHolds:
    "That link gives the same sample, unless a thumb in its window changes or is judged.",
};

const CSS = `${ROW_CSS}
#more { justify-self: start }
[part=links] { align-items: center; gap: 8px 12px }`;

const FILE_TYPES = { csv: "text/csv", jsonl: "application/jsonl" };

/** @typedef {{ pages: Api["ThumbPage"][], isLoading?: boolean, failure?: Failure }} Listing */

/**
 * The rated answers behind a figure, for an admin. It shows no text and no user.
 * @extends {QueryElement<Api["ThumbPage"]>}
 */
export class FeedbackAnswers extends QueryElement {
  static observedAttributes = ["api-base", "query", "console-url", "session-url"];

  /** @type {Listing} */
  #listing = { pages: [] };
  /** The zone of the latest page. @type {string | undefined} */
  #zone;

  constructor() {
    super(CSS, LABELS, "thumbs");
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say, parameters } = this;
    const page = this.answerFor(this.#path());
    this.#zone = page?.window?.timezone ?? this.#zone;
    this.controls.update(fields(this.#zone, say), parameters, parameters);
    this.show(page, (first) => {
      if (this.#listing.pages[0] !== first) this.#listing = { pages: [first] };
      return this.#view(this.#listing);
    });
  }

  /** @protected @param {string} query */
  completed(query) {
    const asked = Object.fromEntries(new URLSearchParams(query));
    const window = this.request?.answer?.window;
    return asked.sample && window ? queryOf(pinned(asked, window)) : query;
  }

  /** @param {import("./links.js").Parameters} [instead] */
  #path(instead) {
    const { seed, ...rest } = this.parameters;
    const query = { limit: PAGE, ...rest, seed: rest.sample && seed, ...instead };
    return `/admin/feedback/thumbs?${queryOf(query)}`;
  }

  /** @param {Api["Window"]} window */
  #sampleActions(window) {
    const { say } = this;
    const same = pinned(this.parameters, window, this.request?.answeredAt);
    const problem = h("div");
    const buttons = Object.entries(FILE_TYPES).map(([suffix, type]) => {
      const download = async () => {
        if (button.ariaDisabled) return;
        [button.textContent, button.ariaDisabled] = [say("loading"), "true"];
        problem.replaceChildren();
        try {
          const path = this.#path({ ...same, limit: null });
          save(await this.client("")("GET", path, undefined, { Accept: type }), `sample.${suffix}`);
        } catch (failure) {
          problem.append(failureView(failure ?? {}, say, download));
        }
        [button.textContent, button.ariaDisabled] = [say(suffix), null];
      };
      const button = Object.assign(h("button", { id: suffix }, say(suffix)), { onclick: download });
      return button;
    });
    const link = this.links.toView("answers", same, say("sameSample"));
    return h("div", {}, actions(...buttons, link), link && muted(say("sampleHolds")), problem);
  }

  /** @param {Listing} listing */
  #view(listing) {
    const { say, links } = this;
    const { pages, isLoading, failure } = listing;
    const thumbs = pages.flatMap((page) => page.thumbs);
    const [{ sample, window }, hasMore] = [pages[0], pages.at(-1)?.nextToken];
    const title = sample
      ? say("sampled", sample)
      : say(hasMore ? "shown" : "shownAll", { n: thumbs.length });
    const template = this.getAttribute("session-url");
    const loadMore = () => this.#loadMore(listing);
    const more = h(
      "button",
      { id: "more", "aria-disabled": isLoading },
      say(isLoading ? "loading" : "more"),
    );
    return h(
      "div",
      { part: "card" },
      h("h2", { part: "title" }, thumbs.length ? title : say(hasMore ? "noneYet" : "none")),
      muted(scopePhrases(this.parameters, window, say).join(" · ")),
      sample?.size && this.#sampleActions(window),
      thumbs.length &&
        h(
          "ol",
          {},
          thumbs.map((thumb) => answerRow(thumb, window.timezone, links, template, say)),
        ),
      failure
        ? failureView(failure, say, loadMore)
        : hasMore && Object.assign(more, { onclick: loadMore }),
    );
  }

  /** @param {Listing} listing */
  async #loadMore(listing) {
    if (listing.isLoading) return;
    const shown = this.content.querySelectorAll("li").length;
    Object.assign(listing, { isLoading: true, failure: undefined });
    this.update();
    try {
      listing.pages.push(
        await this.ask(this.#path({ next_token: listing.pages.at(-1)?.nextToken })),
      );
    } catch (failure) {
      listing.failure = failure ?? {};
    }
    listing.isLoading = false;
    if (listing !== this.#listing) return;
    const hasFocus = this.content.matches(":focus-within");
    this.update();
    // The keyboard goes on from the first new row, or else from the button.
    const next = this.content.querySelectorAll("li")[shown] ?? this.content.querySelector("button");
    if (hasFocus) next?.focus();
  }
}

/**
 * A window that ends now, or later, would hold other thumbs tomorrow.
 * @param {Record<string, string>} asked @param {Api["Window"]} window @param {Date} [readAt]
 */
function pinned(asked, { start, end }, readAt = new Date()) {
  const endsLater = (asked.from || asked.to) && Date.parse(end) > readAt.getTime();
  const until = endsLater ? readAt.toISOString() : end;
  return { ...asked, days: null, from: null, to: null, since: start, until };
}

/** @param {Blob} file @param {string} name */
function save(file, name) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string | undefined} zone @param {Say} say */
function fields(zone, say) {
  /** @param {string[][]} choices */
  const select = (...choices) =>
    h(
      "select",
      {},
      option("", say("all")),
      choices.map(([value, label = value]) => option(value, say(label))),
    );
  const reasons = [...Object.keys(REASONS), "unspecified"].map((code) => [code]);
  return [
    field("value", say("value"), select(["-1", "down"], ["1", "up"])),
    field("reason", say("reason"), select(...reasons)),
    field("unjudged", say("judge"), select(["true", "unjudged"])),
    field("sample", say("sample"), h("input", { inputmode: "numeric" })),
    field("seed", say("seed"), h("input", { placeholder: 0 })),
    zoneField(say("timeZoneField"), zone),
    applyButton(say("apply")),
  ];
}

/**
 * What the list keeps to, besides what its form shows.
 * @param {Record<string, string>} asked @param {Api["Window"]} window @param {Say} say
 */
function scopePhrases(asked, window, say) {
  const { dimension, key, joined, splitAt } = asked;
  const filters = Object.entries(asked).filter(([name]) => !NOT_FILTERS.includes(folded(name)));
  // A split with no offset is already in the window's zone, which need not be the browser's.
  const split =
    HAS_OFFSET.test(splitAt) && Date.parse(splitAt) ? moment(splitAt, window.timezone) : splitAt;
  if (dimension && key) filters.push([dimension, key]);
  return [
    windowPhrase(window, say),
    ...filterPhrases(Object.fromEntries(filters), say),
    dimension && !key && `${dimensionName(dimension, say)}: ${say("notTracked")}`,
    dimension === "period" && say("split", { moment: split }),
    joined && say(joined === "true" ? "withCost" : "withoutCost"),
  ].filter(Boolean);
}

register("feedback-answers", FeedbackAnswers);
