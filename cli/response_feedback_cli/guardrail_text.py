"""Guardrails in a terminal or in Markdown: as a table, or in a sentence or two."""

from collections.abc import Iterator, Sequence

from response_feedback.analysis.guardrail_wording import amount, ratio_phrase
from response_feedback.analysis.guardrails import Duration, Durations, Guardrail, Status
from response_feedback.analysis.models import Traffic
from response_feedback.analysis.wording import listed
from response_feedback_cli.cells import NOT_READ, rate_cell
from response_feedback_cli.terminal import aligned, in_points

STATUSES: dict[Status, str] = {
    "breached": "breached",
    "looksWorse": "looks worse",
    "unclear": "not yet proved",
    "holds": "holds",
    "oneSided": "one side only",
    "off": "no limit",
    "tooFew": "too few",
    "notTracked": "not tracked",
    "notRead": NOT_READ,
}


def guardrail_table(
    guardrails: Sequence[Guardrail], arms: Sequence[str], durations: Durations | None = None
) -> Iterator[str]:
    """The status comes first, because a narrow terminal moves the last columns further down."""
    rows = [
        ("guardrail", "status", *arms, "difference, points or times"),
        *map(guardrail_row, guardrails),
    ]
    if durations and (durations.candidate or durations.control):
        sides = durations.candidate, durations.control
        medians, slowest = zip(*map(_times, sides), strict=True)
        rows += [("Median time", "", *medians, ""), ("95th percentile", "", *slowest, "")]
    return aligned(rows)


def guardrail_sentences(guardrails: Sequence[Guardrail]) -> Iterator[str]:
    """They leave out what is not tracked or not read, which the report says once."""
    judged = [one for one in guardrails if not one.ratio]
    for status, words in STATUSES.items():
        labels = [one.label.lower() for one in judged if one.status == status]
        if labels and status not in ("notTracked", "notRead"):
            yield f"{words.capitalize()}: {listed(labels)}."
    for one in guardrails:
        if ratio := one.ratio:
            sizes = f"n={ratio.of_candidate.n:,} against {ratio.of_control.n:,}"
            yield f"{_label(one)}: {ratio_phrase(ratio)}, {sizes}, {STATUSES[one.status]}."


def untracked_sentences(traffic: Traffic) -> Iterator[str]:
    if labels := [one.label.lower() for one in traffic.guardrails if not one.rate]:
        yield f"Guardrails that are not tracked: {listed(labels)}."


def guardrail_row(one: Guardrail) -> tuple[str, ...]:
    if ratio := one.ratio:
        means = ratio.of_candidate, ratio.of_control
        sides = [f"{amount(side.mean, ratio.unit)} (n={side.n:,})" for side in means]
        return _label(one), STATUSES[one.status], *sides, ratio_phrase(ratio, "x")
    rates = one.of_candidate, one.of_control
    sides = [rate_cell(side.rate, side.n) if side else "" for side in rates]
    return one.label, STATUSES[one.status], *sides, in_points(one.difference)


def _label(one: Guardrail) -> str:
    return (
        f"{one.label}, up to {one.ratio.limit:g}x" if one.ratio and one.ratio.limit else one.label
    )


def _times(side: Duration | None) -> list[str]:
    if side is None:
        return ["not tracked"] * 2
    return [f"{ms:,} ms (n={side.n:,})" for ms in (side.median_ms, side.p95_ms)]
