"""Each of the window's scores over the whole fleet, with what thumbs say of its judge."""

from collections.abc import Iterator, Sequence
from datetime import date

from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import Counted
from response_feedback.analysis.models import Traffic
from response_feedback.analysis.report.score_lines import with_lines
from response_feedback.analysis.scores import ScoreDay, ScoreSummary, is_only_on_rated, named
from response_feedback.analysis.sums.scores import Agreements, counts_of
from response_feedback.analysis.sums.shares import shares
from response_feedback.analysis.sums.traffic import traffic_rate

MOST_BY_DAY = 20


def summaries(
    loaded: Loaded, fleet: Traffic | None, agreements: Agreements
) -> Iterator[ScoreSummary]:
    means = {one.measure: one.rate for one in fleet.scores} if fleet else {}
    for score, counted in loaded.answers.scores.counted.items():
        summary = ScoreSummary(
            **named(score),
            mean=means.get(counted.measure.name),
            only_rated=is_only_on_rated(*counts_of(loaded, counted, loaded.answers.of()).values()),
            agreement=agreements[score],
        )
        yield with_lines(summary)


def with_days(
    scores: Sequence[ScoreSummary], loaded: Loaded, days: Sequence[date], minimum_n: int
) -> list[ScoreSummary]:
    """`days` begin with the window's first."""
    counted = list(loaded.answers.scores.counted.values())
    dated = [
        summary.model_copy(update={"daily": list(_by_day(one, loaded, days, minimum_n))})
        for summary, one in zip(scores[:MOST_BY_DAY], counted[:MOST_BY_DAY], strict=True)
    ]
    return [*map(with_lines, dated), *scores[MOST_BY_DAY:]]


def _by_day(
    score: Counted, loaded: Loaded, days: Sequence[date], minimum_n: int
) -> Iterator[ScoreDay]:
    found = shares(
        loaded.engine,
        f"SELECT answer_day AS key, count(*) AS n, sum({score.harm}) AS hits, 1 AS users "
        f"FROM {loaded.answers.of()} WHERE is_whole AND {score.is_recorded} GROUP BY key, person",
    )
    for place, day in enumerate(days):
        share = found.get(place)
        has_enough = share and share.n >= minimum_n
        yield ScoreDay(date=day, mean=traffic_rate(score.measure, share) if has_enough else None)
