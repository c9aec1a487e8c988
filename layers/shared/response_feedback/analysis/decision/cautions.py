"""Reasons to doubt a decision. They stand beside it, for a person to weigh."""

from collections.abc import Iterator, Sequence

from response_feedback.analysis.decision.models import ImplicitSignals
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Caution
from response_feedback.analysis.scores import ComparedScore
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.sums.totals import filter_notes
from response_feedback.analysis.sums.traffic import split_of
from response_feedback.analysis.wording import known_arms_sentence, opening, percent
from response_feedback.answers.scores import ScoreId

SPLIT_ALPHA = 0.001  # Strict, because it is checked at every look.
# With enough traffic any slip is sure. One below this part of the smaller figure does no harm.
SLIGHT = 0.1


def cautions(
    question: DecisionQuestion,
    arms: tuple[str, str],
    loaded: Loaded,
    signals: ImplicitSignals | None,
) -> Iterator[Caution]:
    """`arms` are the candidate, then control."""
    complete = loaded.completeness
    if complete.answers.unread and not question.thumbs_only:
        yield Caution(code="notRead", sentence=complete.answers.unread)
    if complete.snapshot and complete.snapshot.detail:
        yield Caution(code="snapshot", sentence=complete.snapshot.detail)
    yield from of_question(question, arms, loaded)
    if question.share:
        holds = [loaded.arms.columns[question.dimension].holds(arm) for arm in arms]
        if share := split_of(loaded.engine, loaded.answers.of(), *holds):
            yield from sample_ratio_mismatch(share, question.share, "answers")
        else:
            share = split_of(loaded.engine, "thumbs", *holds)
            yield from sample_ratio_mismatch(share, question.share, "thumbs")
    if signals:
        yield from _of_rated_shares(signals)


def of_other_scores(scores: Sequence[ComparedScore], deciding: ScoreId | None) -> Iterator[Caution]:
    for score in scores:
        if score.verdict == "worse" and score.id != deciding:
            yield Caution(code="score", sentence=score.sentence)


def of_question(
    question: DecisionQuestion, arms: tuple[str, str], loaded: Loaded
) -> Iterator[Caution]:
    for note in filter_notes(question, loaded):
        yield Caution(code="filter", sentence=note)
    if loaded.completeness.thumbs.unread:
        return
    column = loaded.arms.columns[question.dimension]
    rated = {
        code for (code,) in loaded.engine.rows(f"SELECT DISTINCT {column.name} FROM all_thumbs")
    }
    known = [arm for arm, code in column.codes.items() if code in rated]
    for arm in arms:
        # A score can decide between two arms that nobody has rated.
        if arm not in (column.codes if question.decide_by else known):
            sentence = f"{opening(question.named(arm))} has no thumbs."
            if not question.marked:  # Nobody types a rollout's sides, so none is misspelt.
                sentence += f" {known_arms_sentence(question.dimension, known)}"
            yield Caution(code="unknownArm", sentence=sentence)


def sample_ratio_mismatch(share: Share | None, planned: float, of: str) -> Iterator[Caution]:
    if share is None:
        return
    value, low, high = share.interval(SPLIT_ALPHA)
    if not low <= planned <= high and abs(value - planned) > SLIGHT * min(planned, 1 - planned):
        yield Caution(
            code="split",
            sentence=f"The candidate has {percent(value)} of the {of} (n={share.n:,}), where "
            f"{percent(planned)} of the traffic was planned. Check how users are split.",
        )


def _of_rated_shares(signals: ImplicitSignals) -> Iterator[Caution]:
    candidate, control = signals.candidate.rated_share, signals.control.rated_share
    if not (candidate and control):
        return
    lower, higher = sorted((candidate, control), key=lambda share: share.value)
    if lower.high < higher.low and higher.value - lower.value > SLIGHT * lower.value:
        yield Caution(
            code="ratedShare",
            sentence=f"People rate {percent(candidate.value)} of the candidate's answers "
            f"(n={candidate.n:,}) and {percent(control.value)} of control's (n={control.n:,}), "
            "so the raters may differ.",
        )
