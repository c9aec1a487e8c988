"""Import a file's scores: all of it is checked before the first is written."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean
from typing import BinaryIO, NamedTuple

from response_feedback.answers.scores import Score, ScoreId
from response_feedback.errors import FeedbackError
from response_feedback.model import Output
from response_feedback.table.pacing import Pacer
from response_feedback.table.scores import Scores
from response_feedback.table.table import Table
from response_feedback_cli.progress import Progress
from response_feedback_cli.score_import.columns import SkippedColumn, columns_of
from response_feedback_cli.score_import.faults import Fault, Faults
from response_feedback_cli.score_import.lines import scored_lines
from response_feedback_cli.score_import.plan import Given, Planned, Planner
from response_feedback_cli.score_import.sheet import read_sheet


class Choices(NamedTuple):
    version: str | None  # Of each column that names none.
    ignored: Collection[str]
    own_dimensions: Iterable[str]
    skip_unmatched: bool
    apply: bool


class ImportedScore(Output):
    score: str
    n: int
    mean: float
    lines_without: int


class Imported(Output):
    applied: bool
    lines: int
    answers: int
    scores: list[ImportedScore]  # Empty if the file is refused.
    writes: int
    replacing: int  # Of those writes.
    already_stored: int
    skipped_columns: list[SkippedColumn]
    faults: list[Fault]  # With any, nothing is written.
    unmatched: list[Fault]  # The same, unless they are to be skipped.


def import_scores(table: Table, file: BinaryIO, choices: Choices, progress: Progress) -> Imported:
    faults, unmatched = Faults(), Faults()
    sheet = read_sheet(file, faults)
    columns = columns_of(sheet, choices.version, choices.ignored, choices.own_dimensions)
    lines = list(scored_lines(sheet, columns, faults))
    # Reading the table takes minutes, so a file's own faults are told first.
    plan = [] if faults.listed() else Planner(table, faults, unmatched, progress).plan(lines)
    if faults.listed() or (unmatched.listed() and not choices.skip_unmatched):
        plan = []
    writes = [one.given for one in plan if not one.is_stored]
    if choices.apply:
        _write(table, writes, progress)
    lines_with = Counter(score for line in lines for score in dict(line.scores))
    return Imported(
        applied=choices.apply and bool(plan),
        lines=len(sheet.lines),
        answers=len({one.given.attempt for one in plan}),
        scores=[
            ImportedScore(
                score=score.text,
                n=len(values),
                mean=round(fmean(values), 4),
                lines_without=len(sheet.lines) - lines_with[score],
            )
            for score, values in _values_in(plan).items()
        ],
        writes=len(writes),
        replacing=sum(one.replaces for one in plan),
        already_stored=len(plan) - len(writes),
        skipped_columns=columns.skipped,
        faults=faults.listed(),
        unmatched=unmatched.listed(),
    )


def _values_in(plan: Iterable[Planned]) -> dict[ScoreId, list[float]]:
    values: dict[ScoreId, list[float]] = defaultdict(list)
    for one in plan:
        values[one.given.id].append(one.given.value)
    return values


def _write(table: Table, writes: Sequence[Given], progress: Progress) -> None:
    scores, pacer, written = Scores(table), Pacer(), 0

    def so_far() -> str:
        return (
            f"Scores written before it stopped: {written:,} of {len(writes):,}. "
            "It is safe to run the same import again, which writes the rest."
        )

    try:
        for _, (message, answered_at), score_id, value in writes:
            pacer.call(scores.add, message, Score(score_id, value, table.now(), answered_at))
            written += 1
            progress("scores written")
    except FeedbackError as error:
        raise FeedbackError(f"{error.detail.rstrip('.')}. {so_far()}") from None
    except (KeyboardInterrupt, SystemExit):
        print(f"\n{so_far()}", file=sys.stderr)
        raise
