"""Decide by the score that the question names, with the thumbs and the guardrails as checks."""

from collections.abc import Sequence
from datetime import datetime
from math import ceil
from typing import NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.comparison import Comparison
from response_feedback.analysis.decision.daily import InterimAnalysis
from response_feedback.analysis.decision.models import DailyResult, Need, Obstacle
from response_feedback.analysis.decision.needs import (
    needs_of,
    of_guardrails,
    of_thumbs,
    with_no_score,
)
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.decision.rules import Ruling, ruled_by_score
from response_feedback.analysis.decision.waiting import RECENT, Evidence, forecast, in_the_question
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.analysis.scores import Agreement, JudgedScore
from response_feedback.analysis.sql import literal
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.wording import listed
from response_feedback.answers.scores import ScoreId
from response_feedback.answers.stored_maps import entries_in

MOST_SCORES_NAMED = 5


class Grounds(NamedTuple):
    """All that a decision has found before any rule is applied."""

    question: DecisionQuestion
    loaded: Loaded
    arms: tuple[str, str]  # The candidate, and then control.
    compared: Comparison
    thumbs: InterimAnalysis
    day_before: TwoRates | None  # The thumbs as they stood at its end.
    by_thumbs: DailyResult
    doubts: Sequence[str]  # Of the guardrails.
    unread: Obstacle | None
    now: datetime
    minimum_n: int


class Outcome(NamedTuple):
    ruling: Ruling
    days_needed: int | None = None
    needs: Sequence[Need] = ()


def by_score(grounds: Grounds, asked: ScoreId) -> Outcome:
    question, loaded, compared = grounds.question, grounds.loaded, grounds.compared
    deciding, margin = loaded.answers.scores.deciding, question.margin / 100
    score = next((one for one in compared.scores if one.shown.id == deciding), None)
    checks = (
        of_guardrails(compared.guardrails, grounds.doubts),
        of_thumbs(grounds.thumbs.rates, grounds.day_before, margin, grounds.minimum_n),
    )
    if score:
        needs = needs_of(score.shown, margin, *checks, is_trusted=question.trust_score)
    else:
        is_unread = bool(loaded.completeness.answers.unread)
        sentence = _no_such_score(asked, loaded, compared.scores, is_unread=is_unread)
        needs = with_no_score(sentence, *checks, is_stuck=not is_unread)
    thumbs = grounds.by_thumbs
    ruling = ruled_by_score(
        score.shown if score else None,
        needs,
        thumbs.difference if thumbs.decision == "rollBack" else None,
        compared.guardrails,
        grounds.unread,
    )
    if ruling.choice != "wait" or ruling.obstacle:
        return Outcome(ruling, needs=needs)
    days, obstacle = _forecast(grounds, score, needs)
    return Outcome(ruling._replace(obstacle=obstacle), days, needs)


def _no_such_score(
    asked: ScoreId, loaded: Loaded, known: Sequence[JudgedScore], *, is_unread: bool
) -> str:
    of_the_host = loaded.engine.rows("SELECT DISTINCT scores FROM thumbs WHERE scores IS NOT NULL")
    if any(name.lower() == asked.name for (text,) in of_the_host for name in entries_in(text)):
        return (
            f"The score {asked.text} is the host's, which is only on rated answers, so it is shown "
            "and never decides. Judge a sample of all answers, and import those scores."
        )
    sentence = f"No answer {'that was read' if is_unread else 'of either side'} has the score"
    names = [one.shown.id.text for one in known[:MOST_SCORES_NAMED]]
    return f"{sentence} {asked.text}." + (f" Some have {listed(names)}." if names else "")


def _forecast(
    grounds: Grounds, score: JudgedScore | None, needs: Sequence[Need]
) -> tuple[int | None, Obstacle | None]:
    """It gives days only if nothing is missing but a narrower range, or more thumbs to vouch."""
    question, loaded, arms, now = grounds.question, grounds.loaded, grounds.arms, grounds.now
    missing = {one.code for one in needs if not one.met}
    if obstacle := in_the_question(question, loaded, arms, now):
        return None, obstacle
    if not score:
        return None, None
    counted = loaded.answers.scores.counted[score.shown.id]
    rows = f"(FROM {loaded.answers.of(question.dimension)} WHERE {counted.is_recorded})"
    days: list[int | None] = []
    if "range" in missing:
        evidence = Evidence(
            rows,
            "answered_at",
            "scores",
            score.rates,
            score.scored,
            grounds.thumbs.before_after,
            grounds.compared.ended,
        )
        for_range, obstacle = forecast(question, loaded, arms, evidence, now, grounds.minimum_n)
        days.append(for_range)
    if "agreement" in missing:
        days.append(_days_to_vouch(score.shown.agreement, rows, loaded, now))
    is_known = days and None not in days and missing <= {"range", "agreement", "guardrails"}
    return max(one for one in days if one) if is_known else None, obstacle


def _days_to_vouch(agreement: Agreement, scored: str, loaded: Loaded, now: datetime) -> int | None:
    since = max(now - RECENT, loaded.span.start)
    ((lately,),) = loaded.engine.rows(
        f"SELECT sum({loaded.answers.signals[0].harm}) FROM {scored} "
        f"WHERE answered_at >= {literal(since)}"
    )
    if not (lately and agreement.more_needed):
        return None
    days = ceil(agreement.more_needed / lately * max((now - since) / DAY, 1))
    return days if days <= MOST_DAYS else None
