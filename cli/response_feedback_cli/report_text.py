"""The fleet report in a terminal: what needs a person, the large figures, and the findings."""

from collections.abc import Iterable, Iterator

from response_feedback.analysis.report.models import Finding, FleetReport
from response_feedback_cli.guardrail_text import guardrail_sentences
from response_feedback_cli.report_events import Events
from response_feedback_cli.report_overview import (
    Item,
    ended_items,
    figures,
    filter_sentence,
    finding_item,
    findings_shown,
    open_items,
    quiet_sentence,
    voice_of,
)
from response_feedback_cli.report_phrases import (
    no_findings_sentence,
    reading_notes,
    thumbs_sentence,
    window_phrase,
)
from response_feedback_cli.report_tables import table_lines
from response_feedback_cli.terminal import aligned, wrapped


def print_report(report: FleetReport, events: Events, *, verbose: bool = False) -> None:
    paragraphs: list[Iterable[str]] = [
        _sentences(window_phrase(report.window), filter_sentence(report)),
        [*_items(open_items(events, verbose=verbose)), *_sentences(quiet_sentence(events))],
        _sentences(*reading_notes(report)),
        aligned(list(figures(report, events))),
        _findings(report, verbose=verbose),
        _items(ended_items(events, verbose=verbose)),
        table_lines(report) if verbose else _closing(report),
    ]
    print(*filter(None, map("\n".join, paragraphs)), sep="\n\n")


def item_lines(item: Item) -> Iterator[str]:
    yield wrapped(f"{item.label}: {item.what}", "- ")
    if item.next:
        yield wrapped(item.next, "  ")


def _items(items: Iterable[Item]) -> list[str]:
    return [line for item in items for line in item_lines(item)]


def _sentences(*sentences: str) -> list[str]:
    return [wrapped(one) for one in sentences if one]


def _findings(report: FleetReport, *, verbose: bool) -> Iterator[str]:
    if not report.findings:
        yield no_findings_sentence(report)
        return
    yield "Findings"
    shown, voice = findings_shown(report, verbose=verbose), voice_of(report)
    for finding in shown:
        yield from item_lines(finding_item(finding, report, voice, verbose=verbose))
        yield from _other_measures(finding) if verbose else ()
    if more := len(report.findings) - len(shown):
        yield f"--verbose has {more:,} more."


def _other_measures(finding: Finding) -> Iterator[str]:
    for score in finding.scores:
        if score.difference and score.sentence not in finding.sentence:
            yield wrapped(score.sentence, "  ")
    if said := " ".join(guardrail_sentences(finding.guardrails)):
        yield wrapped(f"Guardrails. {said}", "  ")


def _closing(report: FleetReport) -> list[str]:
    return _sentences(
        "" if report.totals.thumbs else thumbs_sentence(report),
        report.caveat if report.findings else "",
        "--verbose adds the ranges, the warnings, the scores and the tables.",
    )
