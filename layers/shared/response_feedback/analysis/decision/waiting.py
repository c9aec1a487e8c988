"""How many more days a decision needs, or why no number of days would do."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.cautions import is_mostly_left_out
from response_feedback.analysis.decision.daily import choose
from response_feedback.analysis.decision.models import Obstacle
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import PERIOD
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.analysis.shortage import Use
from response_feedback.analysis.sql import literal
from response_feedback.analysis.statistics.periods import first_in_use
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.totals import filter_notes
from response_feedback.analysis.wording import in_words, moment_phrase, opening, quoted

RECENT = 7 * DAY


class Evidence(NamedTuple):
    """What decides: the thumbs, or the answers that have a score."""

    rows: str
    given_at: str  # That column of the rows.
    noun: str
    rates: TwoRates | None
    of_candidate: int  # All of its rows, compared or not.
    before_after: bool
    ended: Sequence[str]  # The arms that others have outlasted.


def forecast(
    question: DecisionQuestion,
    loaded: Loaded,
    arms: tuple[str, str],
    today: Evidence,
    now: datetime,
    minimum_n: int,
) -> tuple[int | None, Obstacle | None]:
    """`arms` are the candidate, then control. `in_the_question` must have found no obstacle."""
    uses = {arm: use for arm in arms if (use := _use(question, loaded, today.rows, arm))}
    newest = max((use.last_at for use in uses.values()), default=now)
    quiet = [arm for arm, use in uses.items() if use.has_stopped(newest, now)]
    stopped = [arm for arm in arms if arm in (*quiet, *today.ended)]
    # Across time, control is meant to have ended, and the candidate's thumbs may still be enough.
    blocking = [arm for arm in stopped if arm == arms[0] or not today.before_after]
    compared, given = today.rates.arm.n if today.rates else 0, today.of_candidate
    has_enough = today.rates and today.rates.has_enough(minimum_n)
    if not blocking and has_enough and is_mostly_left_out(compared, given):
        sentence = (
            f"{given - compared:,} of the {given:,} {today.noun} of {question.named(arms[0])} "
            f"have no counterpart in {question.named(arms[1])}, "
            "so it cannot be called safe."
        )
        return None, Obstacle(code="leftOut", sentence=sentence)
    days = (
        None if blocking else _days_needed(question, loaded, uses, stopped, today, now, minimum_n)
    )
    if days or not stopped:
        return days, None
    arm = (blocking or stopped)[0]
    return None, Obstacle(code="stopped", sentence=_stopped(question, arm, uses, today))


def _stopped(question: DecisionQuestion, arm: str, uses: Mapping[str, Use], today: Evidence) -> str:
    if (question.dimension, arm) == (PERIOD, "before") and question.local_split:
        return (
            f"There are too few {today.noun} from before {moment_phrase(question.local_split)}, "
            "so more days will not help. Start the window earlier."
        )
    has = "has stopped getting answers"
    if arm in uses:
        has = f"has had no known answer since {question.calendar.day_of(uses[arm].last_at)}"
    return f"{opening(question.named(arm))} {has}, so more days will not help."


def in_the_question(
    question: DecisionQuestion, loaded: Loaded, arms: tuple[str, str], now: datetime
) -> Obstacle | None:
    if unread := loaded.completeness.thumbs.unread:
        return Obstacle(code="cutShort", sentence=unread)
    if loaded.span.start > now:
        return Obstacle(code="notBegun", sentence="The window is in the future.")
    if question.dimension == PERIOD and question.split_at and question.split_at > now:
        return Obstacle(code="notBegun", sentence="The split is in the future.")
    known = loaded.arms.columns[question.dimension].codes
    if missing := [arm for arm in arms if arm not in known]:
        return Obstacle(code="unknownArm", sentence=_not_found(question, loaded, missing))
    if any(filter_notes(question, loaded)):
        return Obstacle(code="filter", sentence="A filter matches nothing.")
    if loaded.span.end < now:
        last_day = question.calendar.day_of(loaded.span.end)
        sentence = f"The window closed on {last_day}, so more days will not help."
        return Obstacle(code="closed", sentence=sentence)
    return None


def _not_found(question: DecisionQuestion, loaded: Loaded, arms: Sequence[str]) -> str:
    answer = "rated answer" if loaded.completeness.answers.unread else "answer"
    if question.marked:
        side = "either side" if len(arms) > 1 else question.named(arms[0])
        return f"No {answer} has come from {side} yet."
    if question.dimension == PERIOD and question.local_split and arms in (["before"], ["after"]):
        return f"No {answer} from {arms[0]} {moment_phrase(question.local_split)} is in the window."
    named = f"{in_words(question.dimension)} {' or '.join(map(quoted, arms))}"
    return f"No {answer} with the {named} was found."


def _use(question: DecisionQuestion, loaded: Loaded, rows: str, arm: str) -> Use | None:
    engine, name, calendar = loaded.engine, question.dimension, question.calendar
    holds = loaded.arms.columns[name].holds(arm)
    its_rows = f"FROM {rows} WHERE {holds}"
    daily = dict(engine.rows(f"SELECT answer_day, count(*) {its_rows} GROUP BY 1"))
    if not daily:
        return None
    ((last_at, raters),) = engine.rows(f"""
        SELECT max(answered_at), count(DISTINCT person) FROM (
            SELECT answered_at, person {its_rows}
            UNION ALL SELECT max(answered_at), NULL FROM answers WHERE {holds}
        )""")
    first_day = calendar.day_of(loaded.span.start) + first_in_use(daily) * DAY
    since = max(calendar.start_of(first_day), loaded.span.start)
    return Use(since, last_at.replace(tzinfo=UTC), raters)


def _days_needed(
    question: DecisionQuestion,
    loaded: Loaded,
    uses: Mapping[str, Use],
    stopped: list[str],
    today: Evidence,
    now: datetime,
    minimum_n: int,
) -> int | None:
    """At each arm's recent pace, which after a ramp is not its pace so far."""
    if not (comparison := today.rates):
        return None
    since, daily_growth = max(now - RECENT, *(use.since for use in uses.values())), []
    since = question.calendar.start_of(question.calendar.day_of(since))
    for arm, side in zip(uses, comparison, strict=True):
        holds = loaded.arms.columns[question.dimension].holds(arm)
        ((recent,),) = loaded.engine.rows(
            f"SELECT count(*) FROM {today.rows} "
            f"WHERE {holds} AND {today.given_at} >= {literal(since)}"
        )
        days = max((now - max(since, loaded.span.start)) / DAY, 1)
        daily_growth.append(0 if arm in stopped else recent / days / side.n)
    for more in range(1, MOST_DAYS + 1):
        later = comparison.grown(1 + more * growth for growth in daily_growth)
        if choose(later, question.margin / 100, minimum_n)[0] != "wait":
            return more
    return None
