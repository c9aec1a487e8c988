"""Reasons to doubt a decision. They stand beside it, for a person to weigh."""

from collections.abc import Iterator

from response_feedback.analysis.decision.models import ImplicitSignals
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Caution
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.sums.totals import filter_notes
from response_feedback.analysis.sums.traffic import TrafficSums, split_of
from response_feedback.analysis.wording import known_arms_sentence, percent, quoted

SPLIT_ALPHA = 0.001  # Strict, because it is checked at every look.
# With enough traffic any slip is sure. One below this part of the smaller figure does no harm.
SLIGHT = 0.1


def cautions(
    question: DecisionQuestion,
    arms: tuple[str, str],
    loaded: Loaded,
    traffic: TrafficSums | None,
    signs: ImplicitSignals | None,
) -> Iterator[Caution]:
    """`arms` are the candidate, then control."""
    yield from _of_reading(loaded)
    yield from of_question(question, arms, loaded)
    if question.share and traffic:
        yield from sample_ratio_mismatch(
            traffic.split(question.dimension, *arms), question.share, "answers"
        )
    elif question.share:
        yield from sample_ratio_mismatch(
            _split_of_thumbs(question, arms, loaded), question.share, "thumbs"
        )
    if signs:
        yield from _of_rated_shares(signs)


def of_question(
    question: DecisionQuestion, arms: tuple[str, str], loaded: Loaded
) -> Iterator[Caution]:
    for note in filter_notes(question, loaded):
        yield Caution(code="filter", sentence=note)
    known = loaded.arms.known()[question.dimension]
    for arm in arms:
        if arm not in known:
            listed = known_arms_sentence(question.dimension, known)
            yield Caution(code="unknownArm", sentence=f"{quoted(arm)} has no thumbs. {listed}")


def _of_reading(loaded: Loaded) -> Iterator[Caution]:
    if loaded.live.complete_after:
        yield Caution(
            code="cutShort",
            sentence="There was no time to read the rollout's first days, so nothing is decided. "
            "Use `response-feedback decide`, which has no time limit, or add a snapshot.",
        )
    if omitted := loaded.live.thumbs_omitted:
        yield Caution(
            code="cutShort",
            sentence=f"Thumbs left out, as their costs could not be read: {omitted:,}.",
        )
    if (state := loaded.snapshot.state) and state.detail:
        yield Caution(code="snapshot", sentence=state.detail)
    if (traffic := loaded.snapshot.traffic) and traffic.note:
        yield Caution(code="snapshot", sentence=traffic.note)


def _split_of_thumbs(
    question: DecisionQuestion, arms: tuple[str, str], loaded: Loaded
) -> Share | None:
    ours, theirs = map(loaded.arms.merged[question.dimension].holds, arms)
    each_thumb = "SELECT *, person AS rater, 1 AS answers FROM thumbs"
    return split_of(loaded.engine, each_thumb, ours, theirs)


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


def _of_rated_shares(signs: ImplicitSignals) -> Iterator[Caution]:
    ours, theirs = signs.candidate.rated_share, signs.control.rated_share
    if not (ours and theirs):
        return
    lower, higher = sorted((ours, theirs), key=lambda share: share.value)
    if lower.high < higher.low and higher.value - lower.value > SLIGHT * lower.value:
        yield Caution(
            code="ratedShare",
            sentence=f"People rate {percent(ours.value)} of the candidate's answers "
            f"(n={ours.n:,}) and {percent(theirs.value)} of control's (n={theirs.n:,}), "
            "so the raters may differ.",
        )
