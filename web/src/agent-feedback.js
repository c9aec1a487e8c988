/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { AdminElement, card, muted } from "./admin-element.js";
import { PLOT_CSS } from "./admin-styles.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { pathStep } from "./failures.js";
import { day, percent, range } from "./format.js";
import { Links } from "./links.js";
import { estimateOf, reasonsPlot } from "./plots.js";
import { addingUpTo } from "./words.js";

const LABELS = {
  title: "How {id} is rated",
  forbidden: "Only this agent's authors and admins can see this.",
  thisMonth: "This month",
  lastMonth: "Last month",
  weeks: "{first} to {last}",
  headline: "of {n} {n:thumb|thumbs} were down",
  likely: "The true share is likely {range}.",
  tooFewThumbs: "{down} of {n} {n:thumb|thumbs} {down:was|were} down. A rate needs {minimum}.",
  tooFewPeople: "Fewer than {people} people have rated it, not counting you.",
  worse: "It is rated worse than last month.",
  better: "It is rated better than last month.",
  unclear: "There is no clear change from last month.",
  uncompared: "There are too few thumbs to compare the two months.",
  "advice.worse": "Check what has changed in its instructions, tools or model.",
  "advice.better": "Keep what you have changed, if anything.",
  "advice.unclear": "Any difference below could be chance.",
  "advice.uncompared": "Look again when more people have rated it.",
  topReason:
    "To improve it, start with “{reason}”: {times} of the {down} downs since {first} gave that reason.",
  reasons: "Reasons for a down",
  noReasons: "No reason was given by {people} people or more.",
  unlisted: "None, or too rare to show",
  zone: "Weeks run from Monday to Sunday, in {zone}.",
  privacy:
    "To keep raters private, this counts completed weeks only, leaves out your own thumbs, counts only each person's first {most} of a month, and shows nothing that comes from fewer than {people} people.",
};

const CSS = `${PLOT_CSS}
h3 { font-size: 14px }
[part=sentence] { font-size: 20px; font-weight: 600; color: var(--tone) }
[part=sentence].unclear { color: inherit }
.months { display: grid; gap: 20px 40px; grid-template-columns: repeat(auto-fit, minmax(min(260px, 100%), 1fr)) }
[part=month] { display: grid; align-content: start; gap: 8px }`;

/**
 * How one agent's answers are rated, for its authors.
 * @extends {AdminElement<Api["AgentFeedback"]>}
 */
export class AgentFeedback extends AdminElement {
  static observedAttributes = ["agent-id", "api-base"];

  constructor() {
    super(CSS, LABELS, "thisMonth");
  }

  get agentId() {
    return this.getAttribute("agent-id");
  }
  set agentId(value) {
    this.reflect("agent-id", value);
  }

  /** @protected @param {string} id */
  async ask(id) {
    return super.ask(`/feedback/agents/${pathStep("agentId", id)}`);
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const id = this.agentId?.trim();
    if (!id) return this.content.replaceChildren();
    const { say } = this;
    /** @param {unknown} body */
    const frame = (body) => card(say("title", { id }), body);
    const report = this.answerFor(id);
    this.show(report, (report) => frame(reportView(report, say)), frame);
  }
}

/** @param {Api["AgentFeedback"]} report @param {Say} say */
function reportView(report, say) {
  const { change, difference, fewestPeople: people } = report;
  const verdict = difference ? change : "uncompared";
  return [
    h("p", { part: "sentence", class: change }, say(verdict)),
    h("p", { part: "advice" }, say(`advice.${verdict}`), " ", topReason(report.thisMonth, say)),
    h(
      "div",
      { class: "months" },
      monthView("thisMonth", report.thisMonth, report, say),
      monthView("lastMonth", report.lastMonth, report, say),
    ),
    h(
      "p",
      {},
      h(
        "small",
        {},
        say("zone", { zone: report.timezone }),
        " ",
        say("privacy", { people, most: report.mostThumbsEach }),
      ),
    ),
  ];
}

/** "Other" gives an author nothing to work on. @param {Api["Month"]} month @param {Say} say */
function topReason({ reasons, down, firstDay }, say) {
  const named = Object.entries(reasons ?? {}).filter(([code]) => code !== "other");
  const [top] = named.sort(([, one], [, other]) => other - one);
  return (
    top && say("topReason", { reason: say(top[0]), times: top[1], down, first: day(firstDay) })
  );
}

/** @param {string} name @param {Api["Month"]} month @param {Api["AgentFeedback"]} report @param {Say} say */
function monthView(name, month, { fewestPeople: people, minimumN: minimum }, say) {
  const weeks = say("weeks", { first: day(month.firstDay), last: day(month.lastDay) });
  const heading = h("h3", {}, say(name), " ", h("small", {}, weeks));
  const { n, down } = month;
  if (n == null) {
    return h("div", { part: "month" }, heading, muted(say("tooFewPeople", { people })));
  }
  const [rate, reasons] = [estimateOf(month), month.reasons ?? {}];
  const headline = rate
    ? [h("strong", {}, percent(rate.value)), " ", say("headline", { n })]
    : say("tooFewThumbs", { n, down, minimum });
  return h(
    "div",
    { part: "month" },
    heading,
    h("p", { part: "headline" }, headline),
    rate && muted(say("likely", { range: range(rate) })),
    Object.keys(reasons).length
      ? reasonsPlot(
          say("reasons"),
          addingUpTo(down ?? 0, reasons, "unlisted"),
          new Links(null),
          say,
        )
      : down && muted(say("noReasons", { people })),
  );
}

register("agent-feedback", AgentFeedback);
