"""The evidence about scores, which come late, for a sample of the answers, or not at all.

The answers that still lack a score may be the good ones, or the bad ones. So what has arrived must
show a fall or a recovery whatever the rest turn out to be.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, Self

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import Counted
from response_feedback.analysis.scores import is_only_on_rated
from response_feedback.analysis.sql import between, literal
from response_feedback.analysis.statistics.two_rates import MOST_THUMBS_FROM_ONE_USER
from response_feedback.analysis.sums.scores import counts_of
from response_feedback.incidents.ending import GAP_LEFT
from response_feedback.incidents.evidence import HOUR, Evidence, age_at, during
from response_feedback.incidents.horizons import FOUR_WEEKS, QUICK
from response_feedback.incidents.models import Tracked, WatchedStatus
from response_feedback.incidents.opening import WITHDRAWN_BELOW
from response_feedback.incidents.series import OVERALL

BEHIND_FROM = 0.5  # The part of the last three days' scores that is overdue.
SURELY_UNSCORED = 20  # An arm that got none, where it would have had so many, had no judge.


@dataclass(frozen=True)
class ScoreEvidence(Evidence):
    scorable: str  # The answers that could have the score, each with `is_scored`.

    @classmethod
    def of_score(cls, loaded: Loaded, one: Counted, calendar: Calendar, now: datetime) -> Self:
        scored = Evidence.of_answers(loaded, one, calendar, now)
        scorable = f"""(
            SELECT {", ".join(loaded.arms.column_names())}, answered_at AS rated_at,
                {age_at(now, "answered_at")} AS age, {one.is_recorded} AS is_scored, least(
                    1, {MOST_THUMBS_FROM_ONE_USER} / count(*) OVER (PARTITION BY person, answer_day)
                ) AS weight
            FROM answers WHERE (can_be_scored OR is_scored) AND answered_at <= {literal(now)}
        )"""
        return cls(scored.engine, scored.rows, scored.arms, now, scored.counts, scorable)

    def where(self, condition: str) -> Self:
        return replace(
            super().where(condition), scorable=f"(FROM {self.scorable} WHERE {condition})"
        )

    def overdue(self, lately: str, usually: str) -> float:
        # Answers that a judge has yet to reach, or that came before it, say nothing of its choice.
        recent, usual = (self._scored_share(one, to_the_end=False) for one in (lately, usually))
        return max(1 - recent / usual, 0) if usual else 0

    def could_hide_it(self, incident: Tracked, hours: int, was_withdrawn: bool) -> bool:
        own, fresh = self.holds(incident.series.as_series()), f"age < {hours}"
        if was_withdrawn:  # Or its answers go on, and only their scores have stopped.
            opening = between("rated_at", incident.start, incident.opened_at)
            return self._share_of(own, fresh) > WITHDRAWN_BELOW * self._share_of(own, opening)
        recent, usual = ((one and one.down_rate) or 0 for one in (incident.recent, incident.usual))
        overdue = self.overdue(f"{own} AND {fresh}", f"{own} AND NOT {fresh}")
        return overdue > GAP_LEFT * (recent - usual)

    @property
    def is_behind(self) -> bool:
        recent = self._scored_share(during(QUICK.recent), to_the_end=True)
        return recent < (1 - BEHIND_FROM) * self._scored_share(during(FOUR_WEEKS), to_the_end=False)

    def without_the_newly_scored(self, minimum_n: int) -> Self:
        """An old arm that was only now given a judge has no past by which to judge it."""
        tallies, kept = self.tallies, self
        for series, age in tallies.ages.items():
            if tallies.is_new(series, minimum_n):
                own = self.holds(series)
                ((missed,),) = self.engine.rows(
                    f"SELECT fsum(weight) FILTER ({own}) * fsum(weight) FILTER (is_scored) "
                    f"/ fsum(weight) FILTER (NOT {own}) FROM {self.scorable} "
                    f"WHERE age > {age} AND age <= {tallies.ages[OVERALL]}"
                )
                if (missed or 0) >= SURELY_UNSCORED:
                    kept = kept.where(f"NOT {own}")
        return kept

    def _share_of(self, part: str, whole: str) -> float:
        ((share,),) = self.engine.rows(
            f"SELECT fsum(weight) FILTER ({part}) / fsum(weight) FROM {self.scorable} WHERE {whole}"
        )
        return float(share or 0)

    def _scored_share(self, condition: str, *, to_the_end: bool) -> float:
        """Of those answers, from the first that has a score to the last that has, or to the end."""
        last = literal(self.now) if to_the_end else "max(rated_at)"
        ((share,),) = self.engine.rows(f"""
            WITH these AS MATERIALIZED (FROM {self.scorable} WHERE {condition})
            SELECT fsum(weight * is_scored::int) / fsum(weight) FROM these, (
                SELECT min(rated_at) AS since, {last} AS until FROM these WHERE is_scored
            ) WHERE rated_at BETWEEN since AND until""")
        return float(share or 0)


class WatchedScore(NamedTuple):
    counted: Counted
    recent_answers: int
    evidence: ScoreEvidence | None = None
    status: WatchedStatus | None = None  # If it is known before any check.


def watched_scores(
    loaded: Loaded, calendar: Calendar, now: datetime, minimum_n: int
) -> list[WatchedScore]:
    """Each version is a measure of its own. One that another has replaced is left out."""
    counted = loaded.answers.scores.counted
    if not counted:
        return []
    (found,) = loaded.engine.rows(
        f"SELECT {', '.join(f'count({one.harm})' for one in counted.values())} FROM answers "
        f"WHERE answered_at > {literal(now - QUICK.recent.older * HOUR)} "
        f"AND answered_at <= {literal(now)}"
    )
    recent = dict(zip(counted, found, strict=True))
    still_sent = {score.name for score, n in recent.items() if n}

    shown = {counted[score]: n for score, n in recent.items() if n or score.name not in still_sent}
    only_rated = {
        one for one in shown if is_only_on_rated(*counts_of(loaded, one, "answers").values())
    }
    # All scores together open no more false incidents than one would.
    many = sum(1 for one, n in shown.items() if n and one not in only_rated)

    def watched(one: Counted, n: int) -> WatchedScore:
        if one in only_rated or not n:
            return WatchedScore(one, n, status="onlyRated" if one in only_rated else "behind")
        evidence = replace(ScoreEvidence.of_score(loaded, one, calendar, now), one_of=many)
        status: WatchedStatus | None = "behind" if evidence.is_behind else None
        return WatchedScore(one, n, evidence.without_the_newly_scored(minimum_n), status)

    return [watched(*one) for one in shown.items()]
