"""The report's findings as Markdown, short enough for mail or chat. It uses no tables."""

import re
from collections.abc import Iterable, Iterator

from response_feedback.analysis.measures import score_of
from response_feedback.analysis.models import Traffic
from response_feedback.analysis.report.models import FleetReport
from response_feedback.analysis.wording import counted, dollars, percent, printable
from response_feedback_cli.guardrail_text import guardrail_sentences, untracked_sentences
from response_feedback_cli.report_events import Events
from response_feedback_cli.report_overview import (
    Figure,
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
from response_feedback_cli.score_text import summary_sentence

MOST_MODELS = MOST_SCORES = 5


def summary(report: FleetReport, events: Events, *, verbose: bool = False) -> str:
    paragraphs = [
        f"**Feedback report: {window_phrase(report.window)}**",
        filter_sentence(report, as_code),
        "\n".join(map(_bullet, open_items(events, _escaped, verbose=verbose))),
        quiet_sentence(events),
        *(f"> {_escaped(note)}" for note in reading_notes(report)),
        " ".join(map(_figure, figures(report, events))),
        "\n".join(_findings(report, verbose=verbose)),
        _under("Incidents that ended:", map(_bullet, ended_items(events, verbose=verbose))),
        " ".join(_totals(report)),
        "\n".join(_models(report)),
        "\n".join(_scores(report)),
        f"_{report.caveat} To check every day, use `decide`._",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _bullet(item: Item) -> str:
    return f"- **{item.label}.** {item.what} {item.next}".rstrip()


def _under(heading: str, bullets: Iterable[str]) -> str:
    listed = "\n".join(bullets)
    return listed and f"{heading}\n\n{listed}"


def _figure(figure: Figure) -> str:
    return f"{figure.label}: **{figure.value}**{f', {figure.note}' if figure.note else ''}."


def _findings(report: FleetReport, *, verbose: bool) -> Iterator[str]:
    if not report.findings:
        yield no_findings_sentence(report)
    shown, voice = findings_shown(report, verbose=verbose), voice_of(report, as_code, as_code)
    for finding in shown:
        yield _bullet(finding_item(finding, report, voice, verbose=verbose))
        if verbose and (said := " ".join(guardrail_sentences(finding.guardrails))):
            yield f"  - Guardrails. {said}"
    if more := len(report.findings) - len(shown):
        yield f"- The full report has {more:,} more."


def _totals(report: FleetReport) -> Iterator[str]:
    yield thumbs_sentence(report)
    if traffic := report.traffic:
        yield from _guardrails(traffic)
        yield from untracked_sentences(traffic)


def _models(report: FleetReport) -> Iterator[str]:
    """The busiest come first."""
    used = [(arm.key, arm.traffic) for arm in report.arms["model"] if arm.traffic]
    used = sorted((one for one in used if one[1].answers), key=lambda one: -one[1].answers)
    for model, traffic in used[:MOST_MODELS]:
        spend = "cost not tracked"
        if traffic.cost_usd is not None:
            spend = (
                "at least " * (traffic.cost_n < traffic.answers)
                + f"{dollars(traffic.cost_usd)} spent"
            )
        answers = counted(traffic.answers, "answer")
        measures = *_guardrails(traffic), *_means(traffic)
        yield " ".join([f"- {as_code(model)}: {answers}, {spend}.", *measures])
    if len(used) > MOST_MODELS:
        yield f"- The full report has {len(used) - MOST_MODELS:,} more."


def _guardrails(traffic: Traffic) -> Iterator[str]:
    for one in traffic.guardrails:
        if one.rate:
            yield f"{one.label}: {percent(one.rate.value)} (n={one.rate.n:,})."


def _means(traffic: Traffic) -> Iterator[str]:
    for one in traffic.scores[:MOST_SCORES]:
        if one.rate and (score := score_of(one.measure)):
            yield f"Score {as_code(score.text)}: {percent(one.rate.value)} (n={one.rate.n:,})."


def _scores(report: FleetReport) -> Iterator[str]:
    if report.scores:
        yield "Scores, where higher is better:\n"
    yield from (f"- {summary_sentence(one, as_code)}" for one in report.scores[:MOST_SCORES])
    if len(report.scores) > MOST_SCORES:
        yield f"- The full report has {len(report.scores) - MOST_SCORES:,} more."


def as_code(name: str) -> str:
    """Inside backticks, a name cannot become a link, a mention or markup."""
    return "`{}`".format(printable(name).replace("`", "'"))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~@#!]|:(?! )", r"\\\g<0>", printable(text))
