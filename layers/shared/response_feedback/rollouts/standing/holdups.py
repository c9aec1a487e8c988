"""Why an open run waits, and what to do about it. Its status and its messages both say this."""

from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.decision.models import Decision, NeedCode
from response_feedback.analysis.guardrails import (
    LEAST_ANSWERS,
    LEAST_USERS,
    Guardrail,
    gravest_doubt,
    rates_that_look_worse,
)
from response_feedback.analysis.measures import COST
from response_feedback.analysis.plain_lines import (
    THUMBS_UNREAD,
    after,
    guardrail_line,
    plain_percents,
)
from response_feedback.analysis.wording import counted, in_words, listed, quoted
from response_feedback.rollouts.assessment import ROLLING_BACK, Assessment
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import LEASE, Run
from response_feedback.rollouts.standing.models import Lead
from response_feedback.rollouts.wording import SHOULD, hold_words, share_words, time_words
from response_feedback.settings import STATE_TABLE_VARIABLE

# Each completes a sentence whose subject is the candidate, or in a message the rollout.
HEADLINES: dict[Assessment, str] = {
    **dict.fromkeys(ROLLING_BACK, SHOULD["rolledBack"]),
    "noWorse": SHOULD["kept"],
    "stagePassed": "is ready for its next stage",
    "timeUp": "has run out of time",
    "paused": "is paused",
    "wrongSplit": "is held by a wrong split",
    "noAnswers": "has had no answers",
    "silent": "has stopped getting answers",
    "lapsed": "cannot be judged",
    "untested": "is no longer what the app offers",
    "snapshot": "cannot be kept until its answers can be read",
}
NOTHING_TO_DO = "Nothing needs doing: it goes on by itself, and harm would roll it back."
ENOUGH_ANSWERS = f"{LEAST_ANSWERS} answers from {LEAST_USERS} users"
_UNREAD = "It cannot be kept while some of its answers cannot be read."
_READ_THE_LOG = "Look for the cause in the log of the function step_rollouts."
_IF_IT_LASTS = "If this lasts, look for the cause in the log of the function step_rollouts."
_FOR_A_NEED: dict[NeedCode, str] = {
    "range": "Have the app give that score to both sides' answers, rated or not.",
    "agreement": "Improve the judge, or start again and let the thumbs decide.",
    "coverage": "Have the app score both sides equally often, rated or not.",
    "variation": "Have the app send the score for bad answers too.",
}


class Holdup(NamedTuple):
    reason: str
    advice: str = NOTHING_TO_DO
    lead: Lead | None = None  # It is set if the reason is about some other measure than the usual.


def holdup(run: Run, check: Check | None, wait: Assessment) -> Holdup:
    hold = hold_words(run.terms.hold_hours)
    match wait:
        case "paused":
            effect = "it is not being judged" if run.terms.follows else "everyone gets control"
            return Holdup(f"A person paused it, so {effect}.", "Resume it, or roll it back.")
        case "lapsed" if run.lease_until:
            judged_at = time_words(run.lease_until - LEASE, run.terms.time_zone)
            return Holdup(
                f"It could not be judged after {judged_at}, so everyone gets control until it can.",
                _READ_THE_LOG,
            )
        case "untested":
            return Holdup(
                "The app now offers a candidate that this run never tested, and gives control "
                "in its place.",
                "Put the tested one back, or roll this run back and start it again.",
            )
        case "hold":
            return Holdup(f"It stays at this stage until it has run there for {hold}.")
        case "quietDays":
            return Holdup(
                f"It stays at this stage until both sides have had answers there for {hold}."
            )
        case "tooFewAnswers":
            return Holdup(f"It stays at this stage until each side has had {ENOUGH_ANSWERS}.")
        case "unread":
            return Holdup(
                THUMBS_UNREAD if check and _thumbs_unread(check) else _UNREAD, _IF_IT_LASTS
            )
        case "notRead":
            return Holdup(_UNREAD, _IF_IT_LASTS)
        case "snapshot":
            return Holdup(
                _UNREAD, "Mend the snapshot of the answers, so that they can all be read."
            )
    if not check or wait == "notChecked":
        return Holdup("It has not been judged since it was last changed.")
    return _of_figures(run, check, wait)


def last_seen_at(run: Run, check: Check | None) -> datetime:
    return max(run.history[-1].at, check.at) if check else run.history[-1].at


def of_stale_figures(run: Run, check: Check | None) -> Holdup:
    since = time_words(last_seen_at(run, check), run.terms.time_zone)
    return Holdup(f"It has had no new figures since {since}, so harm may go unseen.", _READ_THE_LOG)


def doubted_guardrail(check: Check) -> tuple[Guardrail, int | None] | None:
    """The one that most stands in the way, with its hours if it does so only of late."""
    stretches = [
        (check.decision.guardrails, None),
        *((r.guardrails, r.hours) for r in check.recent),
    ]
    for guardrails, hours in stretches:
        if looking_worse := rates_that_look_worse(guardrails):
            return looking_worse[0], hours
    doubt = gravest_doubt(check.decision.guardrails)
    return (doubt, None) if doubt else None


def one_sided_guardrail(decision: Decision) -> Guardrail | None:
    return next((one for one in decision.guardrails if one.status == "oneSided"), None)


def of_one_side(guardrail: Guardrail) -> Holdup:
    advice = "Have the app record both sides' answers in the same way."
    if guardrail.measure == COST.name:
        advice = "Give the app both models' prices, or start it again with no limit on cost."
    return Holdup(guardrail_line(guardrail), advice, Lead(measure=guardrail.measure))


def _thumbs_unread(check: Check) -> bool:
    complete = check.decision.completeness
    return not complete or bool(complete.thumbs.unread)


def _of_figures(run: Run, check: Check, wait: Assessment) -> Holdup:
    decision = check.decision
    if wait == "noAnswers":
        return _of_no_answers(run, check)
    if wait == "wrongSplit":
        return _of_wrong_split(run, check)
    if wait == "silent" and (last_at := check.activity.last_at):
        return Holdup(
            f"A side has had no answer since {time_words(last_at, run.terms.time_zone)}. "
            "Only days on which both sides have answers count.",
            "Check that the app still gives and records both sides' answers.",
        )
    if wait == "firstWeek":
        return Holdup(
            "The figures are good enough so far, but a keep needs seven days of answers on "
            "both sides."
        )
    if wait == "looksWorse" and (doubted := doubted_guardrail(check)):
        guardrail, hours = doubted
        line = guardrail_line(guardrail)
        return Holdup(
            after(f"In the last {hours} hours,", line) if hours else line,
            "Nothing needs doing yet: it waits until that is clear, and a breach rolls it back.",
            Lead(measure=guardrail.measure, hours=hours),
        )
    stuck = next((one.code for one in decision.needs if one.needs_a_person), None)
    return Holdup(decision.summary, _FOR_A_NEED[stuck] if stuck else NOTHING_TO_DO)


def _of_no_answers(run: Run, check: Check) -> Holdup:
    terms, obstacle = run.terms, check.decision.obstacle
    filters = [f"the {in_words(name)} {quoted(arm)}" for name, arm in terms.filters.items()]
    spelling = "Check the spelling, and start it again if that is wrong."
    if terms.follows and obstacle and not (filters and obstacle.code == "filter"):
        return Holdup(obstacle.sentence, spelling)
    # The app's latest answers are found by their marks alone, whatever the filters.
    if filters and (terms.follows or (check.latest and not check.has_answers)):
        return Holdup(
            f"It judges only answers with {listed(filters)}, and there are none.", spelling
        )
    needs = ["calls choose with this name", f"can read {STATE_TABLE_VARIABLE}"]
    if run.split_by == "conversation":
        needs += ["is on 0.4.0 or later", "gives a session's id"]
    return Holdup(
        f"{'This stage' if run.stage > 1 else 'It'} has run for over a day, and the app "
        "has recorded no answer for it.",
        f"Check that the app {listed(needs)}.",
    )


def _of_wrong_split(run: Run, check: Check) -> Holdup:
    advice = "Check that the app gives each user the side that was chosen for them."
    traffic = check.traffic_in_stage(run)
    if not (traffic and traffic.wrong_split):
        warned = next(one for one in check.decision.warnings if one.code == "split")
        return Holdup(warned.sentence.partition(". ")[0] + ".", "Check how users are split.")
    (share,) = plain_percents(traffic.candidate.answers / traffic.answers)
    return Holdup(
        f"The candidate gave {share} of this stage's {counted(traffic.answers, 'answer')}, where "
        f"{share_words(run.terms.stages[run.stage - 1])} was planned.",
        advice,
    )
