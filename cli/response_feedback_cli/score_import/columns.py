"""Tell a sheet's scores from its ids, from an export's own columns, and from free text."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from response_feedback.analysis.browse.models import last_columns
from response_feedback.answers.own_dimensions import folded
from response_feedback.answers.scores import MOST_SCORES, ScoreId, score_id_in
from response_feedback.errors import InvalidInput
from response_feedback.model import Output
from response_feedback_cli.operations.export import ExportLine
from response_feedback_cli.operations.export_answers import AnswerLine
from response_feedback_cli.score_import.cells import has_no_value, number_in
from response_feedback_cli.score_import.sheet import MESSAGE, SESSION, Sheet

ANSWERED_AT = "answeredat"
_LAST_BEFORE_DIMENSIONS = [folded([*one.model_fields][-1]) for one in (ExportLine, AnswerLine)]

Why = Literal["text", "empty", "unnamed", "exported", "ignored"]


class SkippedColumn(Output):
    number: int  # From 1.
    name: str | None  # Null unless it is a code, because a heading too can be any text.
    why: Why


class Columns(NamedTuple):
    ids: dict[str, list[int]]  # JSON Lines can spell one key in several ways.
    scores: dict[int, ScoreId]
    skipped: list[SkippedColumn]


def columns_of(
    sheet: Sheet, version: str | None, ignored: Collection[str], own: Iterable[str]
) -> Columns:
    """`own` are the deployer's dimensions, which an export has too."""
    names = [folded(heading) for heading in sheet.headings]
    if not {SESSION, MESSAGE} <= set(names):
        raise InvalidInput("Each line must be a JSON object with the keys sessionId and messageId.")
    numbers = [str(place + 1) for place in range(len(names))]
    left_out = set(map(folded, ignored))
    if not left_out <= {*names, *numbers}:
        raise InvalidInput("--ignore: must be the name or the number of a column of the file.")
    exported = set(
        map(folded, [*ExportLine.model_fields, *last_columns(own), *_dimensions_in(names)])
    )
    cells: dict[int, list[str]] = defaultdict(list)
    for line in sheet.lines:
        for place, cell in line.cells.items():
            cells[place] += [] if has_no_value(cell) else [cell]

    columns = Columns({SESSION: [], MESSAGE: [], ANSWERED_AT: []}, {}, [])
    for place, (heading, name) in enumerate(zip(sheet.headings, names, strict=True)):
        score, why = _score_named(heading), _why_no_score(heading, cells[place])
        if name not in (SESSION, MESSAGE) and left_out & {name, numbers[place]}:
            why = "ignored"
        elif name in columns.ids:
            columns.ids[name].append(place)
            continue
        elif name in exported:
            why = "exported"
        if why is None:
            columns.scores[place] = _with_version(score, version, place)
        elif heading or cells[place]:
            shown = heading.strip() if score else None
            columns.skipped.append(SkippedColumn(number=place + 1, name=shown, why=why))
    if len({score.name for score in columns.scores.values()}) > MOST_SCORES:
        raise InvalidInput(
            f"The file has over {MOST_SCORES} scores, which is the most that an answer can have. "
            "Leave some out with --ignore."
        )
    return columns


def _dimensions_in(names: list[str]) -> list[str]:
    """An export's are known by their place, in case FEEDBACK_DIMENSIONS is not set here."""
    following = folded(last_columns(())[0])
    before = names[: names.index(following)] if following in names else []
    ends = [at for at, name in enumerate(before) if name in _LAST_BEFORE_DIMENSIONS]
    return before[ends[-1] + 1 :] if ends else []


def _why_no_score(heading: str, cells: list[str]) -> Why | None:
    """One number makes it a score, so that a score's bad cells are named and never skipped."""
    if not cells:
        return "empty"
    if not heading or heading.startswith("Unnamed: "):  # As pandas heads its index.
        return "unnamed"
    return None if any(number_in(cell) is not None for cell in cells) else "text"


def _score_named(heading: str) -> ScoreId | None:
    with suppress(ValueError):
        return score_id_in(heading)
    return None


def _with_version(score: ScoreId | None, version: str | None, place: int) -> ScoreId:
    if score is None:
        raise InvalidInput(
            f"Column {place + 1} has numbers, but its heading is not a score's name, such as "
            "helpful or helpful@v2. That has up to 64 letters, digits or . _ : - and no spaces. "
            f"Rename it, or add --ignore {place + 1}."
        )
    return ScoreId(score.name, score.version or version)
