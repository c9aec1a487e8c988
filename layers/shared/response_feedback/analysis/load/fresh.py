"""The relation's newest answers, from the time index, and what that index cannot give."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, partial

from response_feedback.analysis.completeness import Gap
from response_feedback.analysis.load.late_scores import with_late_scores
from response_feedback.analysis.load.live_scores import scored_before
from response_feedback.analysis.load.relation import (
    FRESH,
    OF_THE_THUMB,
    RATED,
    Relation,
    row_file,
    rows_from,
)
from response_feedback.analysis.load.swept import FAILURES, RECENT_ROWS, Swept, state_after
from response_feedback.analysis.measures import RETRIED
from response_feedback.analysis.models import SnapshotState
from response_feedback.analysis.sql import between, literal
from response_feedback.answers.turns import ONE_ANSWER
from response_feedback.deadline import deadline, seconds_left
from response_feedback.errors import TableUnavailable
from response_feedback.observability import degraded
from response_feedback.snapshot.columns import (
    ANSWER,
    NO_ROWS,
    ONE_ANSWER_PER,
    ONE_THUMB_PER,
    SCORE,
    SIDE_CALL,
    same_in,
)
from response_feedback.snapshot.rows import Row
from response_feedback.snapshot.writes import INDEX_LAG, answer_rows, by_message, with_pseudonyms
from response_feedback.table import keys
from response_feedback.table.answer_index import WrittenCall, newest_first, written_between
from response_feedback.table.table import Table

RunId = tuple[str, int]  # A rollout's name, and the number of its run.

_OUT_OF_TIME = "Ask for fewer days, use the command, or read from a snapshot."
_SWEEP = "A deployment sweeps daily. To sweep by hand, run `response-feedback snapshot`."
_MAKE_A_SNAPSHOT = (
    "A deployment keeps one, unless its setting allAnswers is false. The commands look for one at "
    "SNAPSHOT_URL, and `response-feedback snapshot` makes one by hand."
)


class FreshAnswers:
    def __init__(
        self,
        table: Table,
        relation: Relation,
        swept: Swept | None,
        start: datetime,
        progress: Callable[[str], None],
    ) -> None:
        self._table, self._relation, self._swept, self._start = table, relation, swept, start
        self._engine, self._now, self._progress = relation.engine, relation.now, progress
        self._gaps: list[Gap] = []
        self._read_back_to = start  # Every write since this moment has been read.

    def merged(self, runs: Sequence[RunId], seconds_to_read: float) -> Relation:
        """Gives the relation its answers. The thumbs must be loaded first."""
        with deadline(seconds_to_read), row_file(self._engine, "scores.jsonl") as (add, scores):
            unsettled = self._swept.progress.unsettled if self._swept else ()
            messages = by_message(self._until_cut_short(runs, add), unsettled)
            rows = (row for message in messages for row in answer_rows(message, self._now))
            read = rows_from(self._engine, "answers.jsonl", rows)
        self._engine.table("indexed", read)
        if self._swept:
            try:
                with deadline(self._relation.seconds_left()):
                    recent = f"FROM {RECENT_ROWS} WHERE kind = '{SCORE}'"
                    beside = self._beside(self._swept)
                    return with_late_scores(beside, f"{scores} UNION ALL BY NAME {recent}")
            except FAILURES as error:
                self._relation = self._relation._replace(snapshot=state_after(error))
                self._read_back_to = max(self._read_back_to, self._swept.fresh_from)
        alone = with_late_scores(self._alone(), scores)
        earlier = partial(scored_before, self._table, alone, self._start)
        return alone._replace(scored_earlier=cache(earlier))

    def _until_cut_short(
        self, runs: Sequence[RunId], take_score: Callable[[Row], object]
    ) -> Iterator[WrittenCall]:
        # A helper's row can be written before its answer begins.
        start = of_runs = self._start - ONE_ANSWER
        if swept := self._swept:
            start, of_runs = swept.progress.answers_until - INDEX_LAG, swept.fresh_from
        partitions = {name for run in runs for name in keys.partitions_of_run(*run)}
        end = reached = self._now + INDEX_LAG
        try:
            new = newest_first(
                [
                    written_between(self._table, start, end),
                    written_between(self._table, of_runs, end, sorted(partitions)),
                ]
            )
            for write in with_pseudonyms(new, self._relation.key, take_score):
                reached = write.written_at
                self._progress("answers read")
                yield write
        except TableUnavailable as error:
            first = swept.fresh_from if swept else self._start
            self._read_back_to = max(reached, self._read_back_to)
            before = f" before {reached:%Y-%m-%d %H:%M} UTC" * (reached < self._now)
            cause = f". {error.detail}" if seconds_left() else f" in time. {_OUT_OF_TIME}"
            self._gaps.append(Gap(first, reached, f"Answers{before} could not be read{cause}"))
            degraded("answers in the time index", error.detail)

    def _beside(self, swept: Swept) -> Relation:
        engine, as_of = self._engine, swept.as_of
        engine.table(
            "indexed",
            f"""
            FROM (
                FROM indexed UNION ALL BY NAME FROM {RECENT_ROWS}
                ANTI JOIN indexed ON {same_in(RECENT_ROWS, "indexed", ONE_ANSWER_PER)}
            ) WHERE kind IN ('{ANSWER}', '{SIDE_CALL}')
                AND answered_at >= {literal(swept.fresh_from)}""",
        )
        has_rows = bool(engine.rows("FROM indexed LIMIT 1"))
        engine.table("last_day", swept.last_day() if has_rows else NO_ROWS)
        self._join_thumbs_and_signals()
        if not has_rows or self._last_missed(as_of):
            is_stale = bool(self._relation.snapshot and self._relation.snapshot.status == "stale")
            cause = (
                f"Answers after {as_of:%Y-%m-%d %H:%M} UTC could not be read, "
                f"because only a sweep can find them, and none has been finished since. {_SWEEP}"
            )
            self._gaps.append(Gap(as_of, self._now, cause, not is_stale, spares_marked=True))
        return self._relation._replace(
            answer_gaps=tuple(self._gaps),
            segments=swept.segments,
            fresh_from=swept.fresh_from if has_rows else None,
        )

    def _alone(self) -> Relation:
        self._engine.table("last_day", NO_ROWS)
        self._join_thumbs_and_signals()
        state, missed = self._relation.snapshot, self._last_missed(self._read_back_to)
        if self._swept and state:  # It failed after the index was read for only what came since.
            self._gaps.append(Gap(self._start, self._now, _not_read(state)))
        after = f"answered_at > {literal(missed)}" if missed else "true"
        ((first,),) = self._engine.rows(f"SELECT min(answered_at) FROM indexed WHERE {after}")
        if missed or not (first or self._gaps):
            until = first.replace(tzinfo=UTC) if first else self._now
            cause = _not_read(state, before=first)
            self._gaps.append(Gap(self._start, until, cause, spares_marked=True))
        return self._relation._replace(answer_gaps=tuple(self._gaps))

    def _join_thumbs_and_signals(self) -> None:
        of_thumbs = ", ".join(f"rated.{name} AS {name}" for name in OF_THE_THUMB)
        of_sweep = ", ".join(
            f"swept.{one} AS {one}"
            for one in ("copied", "continued", "rework_usd", "answer_scores")
        )
        self._engine.table(
            FRESH,
            f"""
            WITH only_swept AS (
                FROM last_day ANTI JOIN (FROM indexed WHERE kind = '{ANSWER}') AS newer
                    ON last_day.kind = '{ANSWER}' AND {_same_message("last_day", "newer")}
            )
            SELECT * REPLACE (coalesce(rework_incomplete, {RETRIED.value}) AS rework_incomplete)
            FROM (
                SELECT indexed.* REPLACE (
                    {of_thumbs}, {of_sweep}, swept.rework_incomplete AS rework_incomplete
                )
                FROM indexed
                ANTI JOIN (FROM only_swept WHERE kind = '{ANSWER}') AS with_its_helpers
                    ON {_same_message("indexed", "with_its_helpers")}
                LEFT JOIN {RATED} ON {_same_attempt("indexed", "rated")}
                LEFT JOIN (
                    SELECT DISTINCT ON ({", ".join(ONE_ANSWER_PER)}) *
                    FROM last_day WHERE kind = '{ANSWER}'
                ) AS swept ON {_same_attempt("indexed", "swept")}
            )
            UNION ALL BY NAME FROM only_swept""",
        )

    def _last_missed(self, since: datetime) -> datetime | None:
        """The latest answer that a thumb or a sweep has shown, but that is not in the index."""
        columns = ", ".join(ONE_ANSWER_PER)
        ((missed,),) = self._engine.rows(f"""
            SELECT max(answered_at) FROM (
                SELECT {columns} FROM {RATED}
                UNION ALL SELECT {columns} FROM last_day WHERE kind = '{ANSWER}'
            ) AS known ANTI JOIN indexed ON {_same_message("known", "indexed")}
            WHERE {between("answered_at", since, self._now - INDEX_LAG)}""")
        return missed.replace(tzinfo=UTC) if missed else None


def _same_message(first: str, second: str) -> str:
    """An answer's time moves when a helper joins it, so a sweep may have seen another time."""
    return same_in(first, second, ONE_THUMB_PER)


def _same_attempt(first: str, second: str) -> str:
    """Athena rounds times to the millisecond. An answer with no session id has no clicks."""
    ids = same_in(first, second, [name for name in ONE_THUMB_PER if name != "session_id"])
    return (
        f"{ids} AND {first}.session_id = {second}.session_id "
        f"AND {first}.answered_at > {second}.answered_at - INTERVAL 1 MILLISECOND "
        f"AND {first}.answered_at < {second}.answered_at + INTERVAL 1 MILLISECOND"
    )


def _not_read(snapshot: SnapshotState | None, before: datetime | None = None) -> str:
    which = f"Answers before {before:%Y-%m-%d %H:%M} UTC" if before else "Answers that nobody rated"
    if snapshot and snapshot.detail:
        mend = "" if snapshot.status == "unavailable" else f" {_SWEEP}"
        return f"{which} could not be read without the snapshot. {snapshot.detail}{mend}"
    return f"{which} could not be read, because only a snapshot can find them. {_MAKE_A_SNAPSHOT}"
