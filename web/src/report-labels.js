import { DOLLAR_LABELS } from "./dollars.js";
import { GUARDRAIL_LABELS } from "./guardrails.js";
import { INCIDENT_LABELS } from "./incident-view.js";
import { ROW_LABELS } from "./measure-rows.js";
import { FIGURE_LABELS } from "./report-figures.js";
import { FINDING_LABELS } from "./report-findings.js";
import { SCORE_VIEW_LABELS } from "./report-scores.js";
import { LIST_LABELS } from "./rollout-list.js";
import { TABLE_LABELS } from "./tables.js";
import { MARK_LABELS } from "./trend-marks.js";

export const LABELS = {
  ...TABLE_LABELS,
  ...GUARDRAIL_LABELS,
  ...LIST_LABELS,
  ...INCIDENT_LABELS,
  ...ROW_LABELS,
  ...DOLLAR_LABELS,
  ...MARK_LABELS,
  ...FIGURE_LABELS,
  ...FINDING_LABELS,
  ...SCORE_VIEW_LABELS,
  inThisWindow: "In this window",
  moreFigures: "More figures: every answer, the bill and coverage",
  noOpenIncident: "No incident is open.",
  incidentsNotRead: "Incidents were not read for this report, so one may be open.",
  unreadThumbs: "Thumbs could not be read",
  unreadHint: "Some answers may have been rated. The warning above says what happened.",
  caveat:
    "People choose whether to rate, and answers are not shared out at random, so a difference is an association, not proof of a cause.",
  empty: "No thumbs in this window",
  emptyHint: "Nobody rated an answer then. Try a longer window.",
  futureHint: "This window is in the future. Choose earlier dates.",
  filteredHint:
    "The filters leave out {thumbs:the|all} {thumbs} {thumbs:thumb|thumbs} in this window.",
  snapshotState: "Snapshot {status}. {detail}",
  ratedOnly: "Every figure here is of rated answers only.",

  traffic: "Every answer",
  trafficOf: "Every answer: {name}",
  trafficCovers:
    "Rated or not, {period}. Shares have their likely range. Those of ratings, copies and retries leave out sessions that nobody can rate.",
  upTo: "up to {end}",
  onlyBetween: "but only from {start} to {end}",
  guardrailsOf: "Guardrails: {name}",
  answers: "Answers",
  byUsers: "for {users} {users:user|users}",
  spend: "Spend",
  each: "{usd} each",
  partOfSum: "at least {usd}",
  ratedShare: "Rated",
  copyRate: "Copied",
  continueRate: "Continued",
  retryRate: "Retried",
  reworkCost: "Rework",
  retryCount: "{retries} {retries:retry|retries}",
  pricedAnswers: "Answers of known cost ({n})",
  unpricedAnswers: "Answers with a call of unknown cost ({n})",
  sideCalls: "Calls that belong to no answer ({n})",
  knownSpend: "All known spend",
  undatedCalls: "Calls with no time, and so in no window ({n})",
  untrackedGuardrails: "Guardrails that are not tracked: {guardrails}.",
  untrackedAnswers: "Answers for which this is not tracked: {answers}.",
  scoresOf: "Scores: {name}",
  meanScores: "Mean scores",
  onlyOnRated: "{name} (only on rated answers)",

  lookCloser: "Look closer",
  armCount: "{arms} to compare",
  rawComparison:
    "The raw comparison: every thumb counts alike, whatever the kind of work. The findings allow for that.",
  rate: "{rate} down ({range}, n={n})",
  tooFew: "too few thumbs for a rate (n={n})",
  untracked: "Not tracked for {thumbs} more {thumbs:thumb|thumbs}.",
  nothingToCompare: "Nothing to compare",
  oneArm: "only “{arm}”",
  perAnswer: "{usd} an answer",
  costNotTracked: "cost not tracked",
  downCount: "see {down} down",
  judgedCaveat: "The judge sees mostly down-rated answers, so its scores are not of all answers.",

  intervalPlot:
    "Down rate. Each line is its likely range. Dashed: the most rated, or the baseline.",
  costBars: "Grey bars: cost per rated answer.",
  costPlot: "Down rate against cost per rated answer",
  trend: "Daily down rate",
  trendPlot: "{title}, with its likely range",
  dailyMethod:
    "By the day of the thumb in {zone}. No one counts for more than five thumbs a day. A day with under {minimum} thumbs has no rate.",
  weeklyMethod:
    "By week in {zone}, because most days have under {minimum} thumbs. No one counts for more than five thumbs a week.",
  weeklyTrend: "Weekly down rate",
  noTrend: "No week has the {minimum} thumbs that a rate needs. The table has the counts.",
  unreadTrend: "Too few thumbs could be read for a rate. The table has those that were.",
  reasons: "Reasons",
  reasonsPlot: "Of {n} down {n:thumb|thumbs}",
  noDowns: "No down thumbs.",
  unreadDowns: "None among the thumbs that were read. Others could not be read.",

  arm: "Name",
  reason: "Reason",
  n: "n",
  users: "Users",
  up: "Up",
  down: "Down",
  share: "Share",
  rateColumn: "Down rate (likely range)",
  belowFloor: "n below {minimum}",
  difference: "Difference, points",
  meanCost: "Cost per rated answer",

  coverage: "Coverage",
  read: "Thumbs read",
  joined: "With a cost record",
  unjoined: "With no cost record, so in no comparison",
  costNotRead: "Cost not read, so in no comparison",
  filteredOut: "Left out by filters",
  sessions: "Sessions with thumbs",

  moreControls: "Filters and options",
  baseline: "Baseline",
  largestArm: "The usual",
};
