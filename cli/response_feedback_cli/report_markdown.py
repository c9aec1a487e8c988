"""The report's findings as Markdown, short enough for mail or chat. It uses no tables."""

import re
from collections.abc import Iterator, Sequence

from response_feedback.analysis.measures import score_of
from response_feedback.analysis.models import Traffic
from response_feedback.analysis.report.models import CappedRate, FleetReport
from response_feedback.analysis.report.wording import finding_sentence
from response_feedback.analysis.wording import dollars, in_words, percent, printable
from response_feedback.incidents.models import Incident
from response_feedback_cli.guardrail_text import guardrail_sentences, untracked_sentences
from response_feedback_cli.report_phrases import (
    VERDICTS,
    answers_phrase,
    reading_notes,
    thumbs_sentence,
    window_phrase,
)
from response_feedback_cli.score_text import summary_sentence

MOST_FINDINGS = 8
MOST_MODELS = MOST_SCORES = 5


def summary(
    report: FleetReport, before: CappedRate | None, incidents: Sequence[Incident] | None
) -> str:
    """`before` is of the window before. None stands for what could not be read."""
    overall = None if report.coverage.complete_after else report.overall
    paragraphs = [
        f"**Feedback report: {window_phrase(report.window)}**",
        *(f"> {_escaped(note)}" for note in reading_notes(report)),
        f"Down rate: {_rate(overall)}. In the window before: {_rate(before)}.",
        "\n".join(_incidents(incidents)),
        "\n".join(_findings(report)),
        " ".join(_totals(report)),
        "\n".join(_models(report)),
        "\n".join(_scores(report)),
        f"_{report.caveat} To check every day, use `decide`._",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _rate(rate: CappedRate | None) -> str:
    if rate is None:
        return "could not be read"
    if rate.down_rate is None:
        return f"too few thumbs (n={rate.n:,})"
    return f"**{percent(rate.down_rate)}** (n={rate.n:,})"


def _incidents(incidents: Sequence[Incident] | None) -> Iterator[str]:
    if not incidents:
        yield "Incidents: not tracked." if incidents is None else "No incident was recorded."
    for one in incidents or ():
        yield f"- **Incident {one.id}.** {one.sentence} {one.end_sentence or 'It is still open.'}"


def _findings(report: FleetReport) -> Iterator[str]:
    if not report.findings:
        is_unread = report.completeness.thumbs.unread
        yield f"There is nothing to compare{' in what could be read' * bool(is_unread)}."
    for finding in report.findings[:MOST_FINDINGS]:
        sentence = finding_sentence(finding, report.margin_points, as_code, as_code)
        yield f"- **{VERDICTS[finding.verdict]}.** {sentence}"
        if said := " ".join(guardrail_sentences(finding.guardrails)):
            yield f"  - Guardrails. {said}"
    if len(report.findings) > MOST_FINDINGS:
        yield f"- The full report has {len(report.findings) - MOST_FINDINGS:,} more."


def _totals(report: FleetReport) -> Iterator[str]:
    traffic = report.traffic
    for name, arm in report.filters.model_dump(exclude_none=True).items():
        yield f"Only {in_words(name)} {as_code(arm)}."
    yield thumbs_sentence(report)
    if traffic and traffic.total_usd is not None:
        yield (
            f"{traffic.answers:,} answers and {dollars(traffic.total_usd)} of known spend, "
            f"{answers_phrase(report)}."
        )
    if traffic:
        yield from _guardrails(traffic)
        yield from untracked_sentences(traffic)


def _models(report: FleetReport) -> Iterator[str]:
    """The busiest come first."""
    used = [(arm.key, arm.traffic) for arm in report.arms["model"] if arm.traffic]
    used = sorted((one for one in used if one[1].answers), key=lambda one: -one[1].answers)
    for model, traffic in used[:MOST_MODELS]:
        spend = "cost not tracked"
        if traffic.cost_usd is not None:
            spend = "at least " * (traffic.cost_n < traffic.answers) + dollars(traffic.cost_usd)
        answers = f"{traffic.answers:,} answer{'s' * (traffic.answers != 1)}"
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
    return re.sub(r"[\\`*_\[\]<>&~@#:!]", r"\\\g<0>", printable(text))
