"""Each of the window's scores over the whole fleet, with what thumbs say of its judge."""

from collections.abc import Iterator

from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Traffic
from response_feedback.analysis.scores import ScoreSummary, is_only_on_rated, named
from response_feedback.analysis.sums.scores import Agreements, counts_of


def summaries(
    loaded: Loaded, fleet: Traffic | None, agreements: Agreements
) -> Iterator[ScoreSummary]:
    means = {one.measure: one.rate for one in fleet.scores} if fleet else {}
    for score, counted in loaded.answers.scores.counted.items():
        yield ScoreSummary(
            **named(score),
            mean=means.get(counted.measure.name),
            only_rated=is_only_on_rated(*counts_of(loaded, counted, loaded.answers.of()).values()),
            agreement=agreements[score],
        )
