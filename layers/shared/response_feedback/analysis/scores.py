"""Judge one score of two arms, and say whether users' thumbs vouch for its judge."""

from collections.abc import Callable
from datetime import date
from typing import Any, Literal, NamedTuple

from pydantic import Field

from response_feedback.analysis.cautions import is_mostly_left_out
from response_feedback.analysis.measures import score_measure
from response_feedback.analysis.models import Difference, TrafficRate
from response_feedback.analysis.statistics.agreement import Paired
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.guardrails import Sides, by_user
from response_feedback.analysis.statistics.intervals import ALPHA, Interval, Verdict, is_within
from response_feedback.analysis.statistics.two_rates import Size, TwoRates
from response_feedback.answers.scores import ScoreId
from response_feedback.model import Output

Doubt = Literal["onlyRated", "uneven", "constant", "leftOut", "notRead"]

LEAST_DIFFERING = 5  # So many answers must differ from the commonest value.
# If the scores that one side lacks are fewer than this part of the margin, they can hide little.
SLIGHTLY_UNEVEN = 0.2


class DownRate(Output):
    n: int
    down_rate: float | None = Field(description="Null if there are none.")


class Agreement(Output):
    """Of the last year's answers that have both a thumb and this version of the score."""

    status: Literal["shown", "tooFew", "none"] = Field(
        description="shown: the correlation is above 0.1 by two standard errors. tooFew: there are "
        "under 100 such answers, or under 5 users. none: there are enough, and it is not."
    )
    n: int
    users: int
    correlation: float | None = Field(
        description="With thumbs up, within each model and side. Null with tooFew, or if the "
        "score or the thumbs never vary there."
    )
    low: float | None
    high: float | None
    failed: DownRate = Field(description="The answers whose score is below `passMark`.")
    passed: DownRate
    pass_mark: float | None = Field(description="Their mean. Null for a score of only 0 and 1.")
    more_needed: int | None = Field(
        description="Roughly how many more would show it. Null if it looks too weak for any number."
    )
    sentence: str = ""


class ScoredSide(Output):
    mean: float | None = Field(description="Like for like. Null if either side has too few.")
    n: int
    users: int
    scored_share: float | None = Field(description="Of the answers that reached a person.")
    out_of: int = Field(description="Those answers.")


class NamedScore(Output):
    measure: str
    label: str
    name: str
    version: str | None


class ComparedScore(NamedScore):
    verdict: Verdict = Field(
        description="Of this score alone, whatever its agreement. noWorse: surely within the "
        "margin. worse: surely worse, and perhaps by more. A doubt can make it unclear."
    )
    of_candidate: ScoredSide
    of_control: ScoredSide
    difference: Difference | None = Field(
        description="Candidate minus control, so below zero is worse. Its interval holds however "
        "often it is looked at."
    )
    doubts: list[Doubt] = Field(
        description="onlyRated: it is given to rated answers, and never decides. uneven: one side "
        "is scored more often. constant: it hardly varies. leftOut: over half of the candidate's "
        "scores have no counterpart. notRead: some answers could not be read."
    )
    surely_uneven: bool = Field(
        description="The doubt uneven is from one look. With this, it holds over any number."
    )
    agreement: Agreement
    notes: list[str] = Field(default=[], description="Each of the doubts, in words.")
    sentence: str = ""

    @property
    def id(self) -> ScoreId:
        return ScoreId(self.name, self.version)

    @property
    def harm(self) -> Interval | None:
        """Its difference, turned so that higher is worse."""
        gap = self.difference
        return score_measure(self.id).difference(gap.interval) if gap else None

    @property
    def least_harm(self) -> float:
        return self.harm.low if self.harm else 0

    @property
    def is_vouched_worse(self) -> bool:
        return self.verdict == "worse" and self.agreement.status == "shown"


class ScoreDay(Output):
    date: date
    mean: TrafficRate | None = Field(description="Null if it has too few, or was not read.")


class Movement(Output):
    """A score's last day against its whole window."""

    verdict: Literal["worse", "better", "unclear"] = Field(
        description="unclear: the two likely ranges meet."
    )
    sentence: str


class ScoreSummary(NamedScore):
    mean: TrafficRate | None = Field(description="Null if none of the window is whole.")
    only_rated: bool = Field(description="It is given to rated answers, and so never decides.")
    agreement: Agreement
    daily: list[ScoreDay] = Field(
        default=[], description="Each day up to today. Only with trends, and for the first 20."
    )
    movement: Movement | None = Field(default=None, description="Null if no day has a mean.")
    headline: str = Field(default="", description="Whether it agrees with users.")
    summary: str = Field(default="", description="The figures behind that, in a plain line.")
    advice: str = Field(default="", description="Whether to let it decide.")


class Counts(NamedTuple):
    """One score on some answers."""

    reached: int  # These answers reached a person, and so could be scored.
    reached_and_scored: int
    unrated: int  # Of those that reached one.
    scored: Size
    scored_and_unrated: int


class Summed(NamedTuple):
    """One score of two arms. Its harm is one minus its value."""

    counts: tuple[Counts, Counts]  # The candidate's come first.
    differing: int
    values: Sides | None  # None if no stratum has a score from both.
    coverage: Sides | None  # The same for being scored. It is also None if every answer is.


class JudgedScore(NamedTuple):
    shown: ComparedScore
    rates: TwoRates | None  # Of its harm.
    scored: int  # All of the candidate's, compared or not.


def named(score: ScoreId) -> dict[str, Any]:
    measure = score_measure(score)
    return {"measure": measure.name, "label": measure.label, **score._asdict()}


def agreement_of(
    paired: Paired, failed: DownRate, passed: DownRate, pass_mark: float | None
) -> Agreement:
    value, low, high = (round(one, 3) for one in paired.interval) if paired.interval else [None] * 3
    return Agreement(
        status="shown" if paired.is_shown else "none" if paired.has_enough else "tooFew",
        n=paired.n,
        users=paired.users,
        correlation=value,
        low=low,
        high=high,
        failed=failed,
        passed=passed,
        pass_mark=pass_mark,
        more_needed=paired.more_needed,
    )


def is_only_on_rated(*counts: Counts) -> bool:
    """A judge that is called for a thumb sees what raters chose, and little else."""
    reached, scored = sum(one.reached for one in counts), sum(one.scored.n for one in counts)
    unrated = sum(one.unrated for one in counts)
    return 2 * sum(one.scored_and_unrated for one in counts) * reached < unrated * scored


def judged_score(
    score: ScoreId,
    summed: Summed,
    agreement: Agreement,
    margin: float,
    minimum_n: int,
    *,
    is_unread: bool = False,
) -> JudgedScore:
    rates, scored = summed.values and by_user(summed.values), summed.counts[0].scored.n
    gap = confidence_sequence(rates) if rates and rates.has_enough(minimum_n) else None
    coverage = summed.coverage and by_user(summed.coverage)
    missing = _surely_missing(coverage, TwoRates.interval)
    has_enough = sum(one.scored.n for one in summed.counts) >= 2 * minimum_n
    found: dict[Doubt, object] = {
        "onlyRated": has_enough and is_only_on_rated(*summed.counts),
        "uneven": missing > SLIGHTLY_UNEVEN * margin,
        "constant": has_enough and summed.differing < LEAST_DIFFERING,
        "leftOut": rates and gap and is_mostly_left_out(rates.arm.n, scored),
        "notRead": is_unread,
    }
    doubts = [doubt for doubt, holds in found.items() if holds]
    of_candidate, of_control = (
        _side(counts, rates if gap else None, coverage, place)
        for place, counts in enumerate(summed.counts)
    )
    shown = ComparedScore(
        **named(score),
        verdict=_verdict(gap, margin, doubts, missing, agreement) if gap else "unclear",
        of_candidate=of_candidate,
        of_control=of_control,
        difference=Difference.of(score_measure(score).difference(gap)) if gap else None,
        doubts=doubts,
        surely_uneven="uneven" in doubts and bool(_surely_missing(coverage, confidence_sequence)),
        agreement=agreement,
    )
    return JudgedScore(shown, rates, scored)


def _surely_missing(
    coverage: TwoRates | None, interval: Callable[[TwoRates, float], Interval]
) -> float:
    """The part of one side's scores that it lacks beside the other, unless that may be chance."""
    if not coverage:
        return 0
    _, low, high = interval(coverage, ALPHA)
    return 0 if low <= 0 <= high else abs(coverage.value) / max(side.rate for side in coverage)


def _verdict(
    gap: Interval, margin: float, doubts: list[Doubt], missing: float, agreement: Agreement
) -> Verdict:
    if is_within(gap, margin):
        return "unclear" if doubts else "better" if gap.high < 0 else "noWorse"
    # A roll-back is safe, so it waits for no agreement. But a lower score must mean harm, and the
    # scores that are missing must be too few to be its cause.
    runs_backwards = agreement.high is not None and agreement.high < 0
    is_sure = gap.low > missing and not runs_backwards and "onlyRated" not in doubts
    return "worse" if is_sure else "unclear"


def _side(
    counts: Counts, rates: TwoRates | None, coverage: TwoRates | None, place: int
) -> ScoredSide:
    size = rates[place] if rates else counts.scored
    share = counts.reached_and_scored / counts.reached if counts.reached else None
    if coverage:
        share = coverage[place].rate
    return ScoredSide(
        mean=round(1 - rates[place].rate, 4) if rates else None,
        n=size.n,
        users=size.users,
        scored_share=share and round(share, 4),
        out_of=coverage[place].n if coverage else counts.reached,
    )
