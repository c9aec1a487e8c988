"""The scores that a window's answers have. No name is known until the answers are read."""

from collections import defaultdict
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from response_feedback.analysis.load.relation import Relation
from response_feedback.analysis.measures import DOWN, Counted, score_measure
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import between
from response_feedback.answers.scores import MOST_SCORES, ScoreId, score_id_in
from response_feedback.snapshot.columns import ANSWER
from response_feedback.thumbs.thumb import RETENTION

# A name's version in use is the commonest among so many of its latest answers.
LATEST_ANSWERS = 100
NEARLY_ALL = 0.9
MOST_VERSIONS = 3  # Of one name.


class _Found(NamedTuple):
    measured: list[ScoreId]
    deciding: ScoreId | None


class Scores:
    """The engine must have `all_answers`. Each score gets a column there when first asked for."""

    def __init__(self, relation: Relation, question: Asked) -> None:
        self._relation, self._engine, self._question = relation, relation.engine, question

    @cached_property
    def counted(self) -> dict[ScoreId, Counted]:
        """The commonest come first."""
        columns = {one: f"score_{place}" for place, one in enumerate(self._found.measured)}
        if columns:
            # A value is null where there is none, so the text need not be searched twice.
            harms = (score_measure(one)._replace(rows="true").harm for one in columns)
            added = map("{} AS {}".format, harms, columns.values())
            self._engine.table("all_answers", f"SELECT *, {', '.join(added)} FROM all_answers")
            self._engine.view("answers", "FROM all_answers WHERE kept")
        return {
            one: Counted(score_measure(one), name, f"{name} IS NOT NULL")
            for one, name in columns.items()
        }

    @cached_property
    def on_the_same_answers(self) -> list[dict[ScoreId, Counted]]:
        """Each of `counted` is in one of these groups, whose scores can be summed in one pass."""
        if len(self.counted) < 2:
            return [self.counted] if self.counted else []
        sums = (f"sum(hash(rowid + 1)) FILTER ({one.is_recorded})" for one in self.counted.values())
        (checksums,) = self._engine.rows(f"SELECT {', '.join(sums)} FROM all_answers")
        groups: dict[int, dict[ScoreId, Counted]] = defaultdict(dict)
        for checksum, (score, counted) in zip(checksums, self.counted.items(), strict=True):
            groups[checksum][score] = counted
        return list(groups.values())

    @cached_property
    def on_nearly_all(self) -> list[Counted]:
        """These can share the guardrails' strata and caps, and so their pass over the answers."""
        if not (each := list(self.counted.values())):
            return []
        shares = (f"count({one.harm}) / count(*)" for one in each)
        (found,) = self._engine.rows(f"SELECT {', '.join(shares)} FROM answers")
        return [one for one, share in zip(each, found, strict=True) if share >= NEARLY_ALL]

    @property
    def deciding(self) -> ScoreId | None:
        """The question's score with its version. None if no answer has it."""
        return self._found.deciding

    @cached_property
    def with_thumbs(self) -> str:
        """A table of the last year's answers that have both, whatever the window and the filters.

        Each has its `person`, `is_up`, `answer_scores`, and the `pool` of its model and side.
        """
        relation, sides = self._relation, self._question.sides
        side = (sides.made_by or sides.fact) if sides else "0"
        year = between("rated_at", relation.now - RETENTION, relation.now)

        def rated(rows: str) -> str:
            return (
                f"SELECT rater, answered_at, thumb, model, {side} AS side, "
                f"{', '.join(relation.score_columns)} FROM {rows} "
                f"WHERE kind = '{ANSWER}' AND {DOWN.rows} AND {year}"
            )

        earlier = rated(f"({relation.scored_earlier()})")
        self._engine.table(
            "rated_and_scored",
            "SELECT rater AS person, hash(model, side) AS pool, thumb = 1 AS is_up, answer_scores "
            f"FROM ({relation.scored(relation.query(rated))} UNION ALL BY NAME {earlier}) "
            "WHERE answer_scores IS NOT NULL",
        )
        return "rated_and_scored"

    @cached_property
    def _found(self) -> _Found:
        """An app that makes up a name or a version for each answer gets only some measured."""
        found = self._engine.rows("""
            SELECT split_part(entry, '=', 1) AS score, max(last_at) FROM (
                SELECT unnest(string_split(answer_scores, ' ')) AS entry, n, last_at FROM (
                    SELECT answer_scores, count(*) AS n, max(answered_at) AS last_at FROM answers
                    WHERE answer_scores IS NOT NULL GROUP BY 1
                )
            ) GROUP BY score ORDER BY sum(n) DESC, score""")
        last_at = {score_id_in(text): at for text, at in found}

        def latest_versions(name: str) -> list[ScoreId]:
            versions = (one for one in last_at if one.name == name)
            return nlargest(MOST_VERSIONS, versions, key=last_at.__getitem__)

        names = list(dict.fromkeys(one.name for one in last_at))[:MOST_SCORES]
        asked = self._question.deciding_score
        if asked and not asked.version:
            asked = self._in_use(latest_versions(asked.name))
        wanted = {asked, *(one for name in names for one in latest_versions(name))}
        return _Found(
            [one for one in last_at if one in wanted], asked if asked in last_at else None
        )

    def _in_use(self, versions: list[ScoreId]) -> ScoreId | None:
        if len(versions) < 2:
            return next(iter(versions), None)
        places = (f"WHEN {score_measure(one).rows} THEN {at}" for at, one in enumerate(versions))
        ((place,),) = self._engine.rows(f"""
            SELECT place FROM (
                SELECT CASE {" ".join(places)} END AS place, answered_at FROM answers
                WHERE place IS NOT NULL ORDER BY answered_at DESC, place LIMIT {LATEST_ANSWERS}
            ) GROUP BY place ORDER BY count(*) DESC, max(answered_at) DESC, place LIMIT 1""")
        return versions[int(place)]
