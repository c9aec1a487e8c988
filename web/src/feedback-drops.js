/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { AdminElement, card, muted } from "./admin-element.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { count, listed, sayWith } from "./format.js";
import { actions, ofMergedArm, queryOf } from "./links.js";
import { dimensionName, sideCounts } from "./words.js";

const HOUR_MS = 3_600_000;
// As in the watch.
const RECENT_HOURS = 72;
const LOOKS_BACK_HOURS = RECENT_HOURS + 21 * 24;

const LABELS = {
  loading: "Checking for a drop in quality…",
  title: "Recent quality",
  steady: "No drop found in the last three days, from n={n} thumbs.",
  unchecked: "Too few thumbs to check for a drop: {n} in the last three days, {earlier} before.",
  cutShort: "Not every thumb could be read in time.",
  dropped: "Quality drop {where}",
  overall: "overall",
  inArm: "for {name} {arm}",
  recent: "Last {hours} hours",
  earlier: "Earlier weeks",
  alsoShows: "It also shows {places}.",
  beforeAndAfter: "Compare before and after",
};

const CSS = `
.dropped [part~=card] { gap: 6px; border-color: var(--down); border-inline-start-width: 4px }
.dropped h2 { font-size: 18px; color: var(--down) }
.quiet { padding-block: 10px }`;

/**
 * Whether recent answers are rated worse than those of the weeks before, for an admin.
 * @extends {AdminElement<Api["WatchResult"]>}
 */
export class FeedbackDrops extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "time-zone"];

  constructor() {
    super(CSS, LABELS, "drops");
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say } = this;
    const zone = { timeZone: this.getAttribute("time-zone") };
    const [links, query] = [this.links.within(zone), queryOf(zone)];
    /** @param {unknown} line */
    const quiet = (line) =>
      h("section", { part: "card", class: "quiet", "aria-label": say("title") }, line);
    this.show(
      this.answerFor(`/admin/feedback/watch${query && "?"}${query}`),
      (watch) =>
        watch.drops.length ? dropView(watch, links, say) : quiet(noDrop(watch, links, say)),
      quiet,
    );
  }
}

/** @param {Api["WatchResult"]} watch @param {number} hours */
const lastHours = ({ checkedAt }, hours) => ({
  since: new Date(Date.parse(checkedAt) - hours * HOUR_MS).toISOString(),
  until: checkedAt,
});

/** @param {Api["WatchResult"]} watch @param {Links} links @param {Say} say */
function noDrop(watch, links, say) {
  const n = links.count(watch.recentThumbs, lastHours(watch, RECENT_HOURS));
  const line = sayWith(say, watch.series ? "steady" : "unchecked", {
    n,
    earlier: watch.earlierThumbs,
  });
  return h("p", {}, line, watch.truncated && ` ${say("cutShort")}`);
}

/** One drop shows in several series, so the clearest speaks for them all. @param {Api["WatchResult"]} watch @param {Links} links @param {Say} say */
function dropView(watch, links, say) {
  const [drop, ...others] = watch.drops;
  /** @param {Api["Drop"]} drop */
  const where = ({ dimension, arm }) =>
    dimension && arm
      ? say("inArm", { name: dimensionName(dimension, say).toLowerCase(), arm })
      : say("overall");
  const { dimension, arm } = drop;
  const series = links.within(dimension && arm ? ofMergedArm(dimension, arm) : {});
  const recent = series.within(lastHours(watch, drop.hours));
  const earlier = series.within({
    since: lastHours(watch, LOOKS_BACK_HOURS).since,
    until: lastHours(watch, RECENT_HOURS).since,
  });
  const counts = sideCounts(
    [
      [say("recent", { hours: drop.hours }), recent.count(drop.recent.n)],
      // A new arm is set against all the others, which no filter can list.
      [say("earlier"), drop.isNew ? count(drop.earlier.n) : earlier.count(drop.earlier.n)],
    ],
    say,
  );
  const report = Object.fromEntries(new URLSearchParams(drop.query.split("?")[1]));
  const body = [
    h("p", { part: "sentence" }, drop.sentence),
    others.length && muted(say("alsoShows", { places: listed(others.map(where)) })),
    watch.truncated && muted(say("cutShort")),
    actions(
      counts,
      recent.toAnswers({ value: -1 }, say("downAnswers")),
      links.toView("dimension/period", report, say("beforeAndAfter")),
    ),
  ];
  return h("div", { class: "dropped" }, card(say("dropped", { where: where(drop) }), body));
}

register("feedback-drops", FeedbackDrops);
