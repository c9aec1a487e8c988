"""Check a whole file against the table, and work out its writes. Nothing is written here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from response_feedback.answers.scores import MOST_SCORES, Score, ScoreId
from response_feedback.table.pacing import Pacer
from response_feedback.table.scores import Scores
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageRef
from response_feedback_cli.progress import Progress
from response_feedback_cli.score_import.faults import Faults, LineFault
from response_feedback_cli.score_import.lines import ScoredLine
from response_feedback_cli.score_import.matching import Attempt, SessionAnswers

_DISAGREE = "another line or column gives that answer a different value or version of {}."
_NO_ROOM = f"with the scores that it has already, that answer would have over {MOST_SCORES}."


class Given(NamedTuple):
    line: int
    attempt: Attempt
    id: ScoreId
    value: float


class Planned(NamedTuple):
    given: Given
    is_stored: bool  # An earlier import wrote just this.
    replaces: bool  # The answer has another value or version under that name.


class Planner:
    def __init__(self, table: Table, faults: Faults, unmatched: Faults, progress: Progress) -> None:
        self._table, self._progress, self._pacer = table, progress, Pacer()
        self._faults, self._unmatched = faults, unmatched

    def plan(self, lines: Iterable[ScoredLine]) -> list[Planned]:
        by_message: dict[MessageRef, list[Given]] = defaultdict(list)
        for given in self._once_each(self._matched(lines)):
            by_message[given.attempt.message].append(given)
        planned = (one for pair in by_message.items() for one in self._against_its_row(*pair))
        # In the file's order, so that an import that stops has still scored a fair sample.
        return sorted(planned, key=lambda one: one.given.line)

    def _matched(self, lines: Iterable[ScoredLine]) -> Iterator[Given]:
        its_session = attrgetter("session_id")
        for session_id, of_session in groupby(sorted(lines, key=its_session), its_session):
            answers = SessionAnswers(self._table, session_id, self._pacer)
            self._progress("sessions read")
            for line in of_session:
                try:
                    attempt = answers.attempt_of(line)
                except LineFault as fault:
                    self._unmatched.add(str(fault), line.number)
                else:
                    yield from (Given(line.number, attempt, *score) for score in line.scores)

    def _once_each(self, scores: Iterable[Given]) -> Iterable[Given]:
        """An answer keeps one score of a name, whatever its version."""
        firsts: dict[tuple[Attempt, str], Given] = {}
        for given in scores:
            first = firsts.setdefault((given.attempt, given.id.name), given)
            if (first.id, first.value) != (given.id, given.value):
                self._faults.add(_DISAGREE.format(given.id.name), first.line, given.line)
        return firsts.values()

    def _against_its_row(self, message: MessageRef, scores: list[Given]) -> Iterator[Planned]:
        held = sorted(self._pacer.call(Scores(self._table).of, message), key=attrgetter("given_at"))
        self._progress("answers checked")
        if len({one.id.name for one in held} | {one.id.name for one in scores}) > MOST_SCORES:
            self._faults.add(_NO_ROOM, *(one.line for one in scores))
        for given in scores:
            last = next((one for one in reversed(held) if _may_stand_for(one, given)), None)
            is_same = last is not None and (last.id, last.value) == (given.id, given.value)
            is_pinned = last is not None and last.attempt_at == given.attempt.answered_at
            is_its_own = is_pinned or (last is not None and last.attempt_at is None)
            yield Planned(given, is_same and is_pinned, replaces=is_its_own and not is_same)


def _may_stand_for(held: Score, given: Given) -> bool:
    """One that was given before the attempt began is an earlier attempt's."""
    return held.id.name == given.id.name and held.given_at >= given.attempt.answered_at
