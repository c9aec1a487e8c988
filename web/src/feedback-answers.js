/** @import { Api } from "./types.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
/** @import { Values } from "./query-form.js" */
import { muted } from "./admin-element.js";
import { answerRow, ROW_CSS, ROW_LABELS, THUMBS_ROUTE } from "./answer-row.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { download } from "./download.js";
import { failureView } from "./failures.js";
import { actions, COMPARED, queryOf } from "./links.js";
import { FILTER_CSS, FILTER_LABELS, filterButtons } from "./list-filters.js";
import { QueryElement } from "./query-element.js";
import { applyButton, field, option } from "./query-form.js";
import { REASONS } from "./thumbs-view.js";
import { zoneField } from "./time-zones.js";
import { windowControl } from "./window-control.js";
import { labelIfAny, windowPhrase } from "./words.js";

const PAGE = 25;

const LABELS = {
  ...ROW_LABELS,
  ...FILTER_LABELS,
  value: "Thumb",
  reason: "Reason",
  unjudged: "Not judged yet",
  sample: "Sample size (optional)",
  seed: "Sample seed",
  unapplied: "These changes are not applied yet. The list below answers the earlier question.",
  listed: "Rated answers",
  "listed.-1": "Answers rated down",
  "listed.1": "Answers rated up",
  shown: "{what}: showing {n}, newest first",
  shownAll: "{what}: {n} in all, newest first",
  sampled: "A sample of {size} from {drawnFrom}, by {users} {users:person|people}",
  ratedIn: "Rated from {window}",
  compared:
    "{n} of these {all} {n:was|were} compared. The rest had no counterpart on the other side, at the same time and for the same kind of work.",
  onlyRated: "Answers that nobody rated are not listed, so a figure about all answers counts more.",
  whatNext:
    "No message text is kept here. Open an answer for its details, or give a sample size to download some for review.",
  none: "No rated answer matches.",
  noneYet: "No match among the newest answers. There are older ones to look through.",
  widen: "Try a longer window, or fewer filters.",
  more: "Show more",
  csv: "Download CSV",
  jsonl: "Download JSON Lines",
  sameSample: "Link to this sample",
  sampleHolds:
    "That link gives the same sample, unless a thumb in its window changes or is judged.",
};

const CSS = `${ROW_CSS}${FILTER_CSS}
#more { justify-self: start }
[part=links] { align-items: center; gap: 8px 12px }
.about { display: grid; gap: 2px }`;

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
  /** The server's words for each measure that was asked for. @type {Map<string, string>} */
  #words = new Map();

  constructor() {
    super(CSS, LABELS, "thumbs");
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say, parameters } = this;
    const page = this.answerFor(this.#path());
    this.#zone = page?.window?.timezone ?? this.#zone;
    const window = windowControl(this.controls, parameters, say);
    if (page?.measureWords) this.#words.set(parameters.measure, page.measureWords);
    const known = { zone: this.#zone, words: this.#words.get(parameters.measure) };
    const filters = filterButtons(this.controls, parameters, known, say);
    // Another question is no longer the one whose thumbs were compared.
    const { from, to, since, until, [COMPARED]: _ofThisQuestion, ...kept } = parameters;
    const all = [...window.fields, ...fields(parameters, this.#zone, say), ...filters];
    this.controls.update(all, window.values, kept);
    this.show(page, (first) => {
      if (this.#listing.pages[0] !== first) this.#listing = { pages: [first] };
      return this.#view(this.#listing);
    });
  }

  /** @param {import("./links.js").Parameters} [instead] */
  #path(instead) {
    const { seed, [COMPARED]: _forTheReader, ...rest } = this.parameters;
    const query = { limit: PAGE, ...rest, seed: rest.sample && seed, ...instead };
    return `${THUMBS_ROUTE}?${queryOf(query)}`;
  }

  /** @param {Api["Window"]} window */
  #sampleActions(window) {
    const { say } = this;
    const same = pinned(this.parameters, window, this.request?.answeredAt);
    const problem = h("div");
    const buttons = Object.entries(FILE_TYPES).map(([suffix, type]) => {
      const save = async () => {
        if (button.ariaDisabled) return;
        [button.textContent, button.ariaDisabled] = [say("loading"), "true"];
        problem.replaceChildren();
        try {
          const path = this.#path({ ...same, limit: null });
          await download(this.client(""), path, type, `sample.${suffix}`);
        } catch (failure) {
          this.obey(failure ?? {});
          problem.append(failureView(failure ?? {}, say, save));
        }
        [button.textContent, button.ariaDisabled] = [say(suffix), null];
      };
      const button = Object.assign(h("button", { id: suffix }, say(suffix)), { onclick: save });
      return button;
    });
    const link = this.links.toView("answers", same, say("sameSample"));
    return h("div", {}, actions(...buttons, link), link && muted(say("sampleHolds")), problem);
  }

  /** @param {Listing} listing */
  #view(listing) {
    const { say, links, parameters } = this;
    const { pages, isLoading, failure } = listing;
    const thumbs = pages.flatMap((page) => page.thumbs);
    const [{ sample, window, ownDimensions }, hasMore] = [pages[0], pages.at(-1)?.nextToken];
    const what = labelIfAny(`listed.${parameters.value}`, say) ?? say("listed");
    const title = sample
      ? say("sampled", sample)
      : say(hasMore ? "shown" : "shownAll", { what, n: thumbs.length });
    const sessionUrl = this.getAttribute("session-url");
    const setting = { ownDimensions, timeZone: window.timezone, links, sessionUrl, say };
    const next = thumbs.length ? !sample && "whatNext" : !hasMore && "widen";
    const loadMore = () => this.#loadMore(listing);
    const more = h(
      "button",
      { id: "more", "aria-disabled": isLoading },
      say(isLoading ? "loading" : "more"),
    );
    return h(
      "div",
      { part: "card" },
      h(
        "div",
        { class: "about" },
        h("h2", { part: "title" }, thumbs.length ? title : say(hasMore ? "noneYet" : "none")),
        muted(say("ratedIn", { window: windowPhrase(window, say) })),
        whyTheNumberDiffers(parameters, say),
        next && muted(say(next)),
      ),
      sample?.size && this.#sampleActions(window),
      thumbs.length &&
        h(
          "ol",
          {},
          thumbs.map((thumb) => answerRow(thumb, setting)),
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
      this.obey(listing.failure);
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
 * @param {Values} asked @param {Api["Window"]} window @param {Date} [readAt]
 */
function pinned(asked, { start, end }, readAt = new Date()) {
  const endsLater = (asked.from || asked.to) && Date.parse(end) > readAt.getTime();
  const until = endsLater ? readAt.toISOString() : end;
  return { ...asked, days: null, from: null, to: null, since: start, until };
}

/** For a reader who came from a figure with another number. @param {Values} asked @param {Say} say */
function whyTheNumberDiffers({ [COMPARED]: compared, measure, value }, say) {
  const [, n, all] = /^(\d+) of (\d+)$/.exec(compared)?.map(Number) ?? [];
  if (all) return h("p", { part: "sentence" }, say("compared", { n, all }));
  return measure && !value && h("p", { part: "sentence" }, say("onlyRated"));
}

/** @param {Values} asked @param {string | undefined} zone @param {Say} say */
function fields({ sample, seed }, zone, say) {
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
    ...(sample || seed ? [field("seed", say("seed"), h("input", { placeholder: 0 }))] : []),
    zoneField(say("timeZoneField"), zone),
    applyButton(say("apply")),
  ];
}

register("feedback-answers", FeedbackAnswers);
