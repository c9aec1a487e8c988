"""What a report opens with, in the console's order. The terminal and Markdown both show these."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.report.models import FigureChange, Finding, FleetReport
from response_feedback.analysis.report.summary import (
    Voice,
    advice,
    is_after_a_split,
    plain_line,
    saving_to_show,
)
from response_feedback.analysis.report.wording import finding_sentence
from response_feedback.analysis.wording import (
    Quote,
    counted,
    dollar_line,
    dollars,
    in_words,
    opening,
    percent,
    quoted,
)
from response_feedback.incidents.models import Incident
from response_feedback.rollouts.models import RolloutList
from response_feedback.rollouts.saved import LATELY
from response_feedback_cli.cells import NOT_READ
from response_feedback_cli.report_events import Events
from response_feedback_cli.report_phrases import VERDICTS, answers_phrase
from response_feedback_cli.rollout_phrases import saved_phrase

MOST_FINDINGS = 8


class Item(NamedTuple):
    label: str
    what: str  # What happened, and why.
    next: str = ""  # What to do, and any dollars.


class Figure(NamedTuple):
    label: str
    value: str
    note: str = ""


def incident_item(incident: Incident, *, verbose: bool = False) -> Item:
    label = f"Incident {incident.id}" if incident.id else "Not recorded"
    if verbose:
        what = f"{incident.sentence} {incident.end_sentence or ''}".strip()
    elif incident.ended_at:
        days = f"{incident.start:%Y-%m-%d} to {incident.ended_at:%Y-%m-%d}"
        what = f"{incident.headline}, {days}. {incident.summary}"
    else:
        what = f"{incident.headline}, since {incident.start:%Y-%m-%d}. {incident.summary}"
    return Item(label, what, "" if incident.ended_at else incident.advice)


def open_items(events: Events, as_text: Quote = str, *, verbose: bool) -> Iterator[Item]:
    """Open incidents, and the rollouts that are under way or need a person."""
    for incident in events.incidents or ():
        if not incident.ended_at:
            yield incident_item(incident, verbose=verbose)
    for one in events.rollouts.rollouts if events.rollouts else ():
        if one.state in ("running", "paused") or one.tone == "attention":
            said = f"Rollout {one.name}", f"{one.headline}. {one.reason}", one.advice
            yield Item(*map(as_text, said))


def ended_items(events: Events, *, verbose: bool) -> list[Item]:
    return [incident_item(one, verbose=verbose) for one in events.incidents or () if one.ended_at]


def quiet_sentence(events: Events) -> str:
    """What `open_items` does not list, as silence must not pass for health."""
    if events.incidents is None:
        return f"Incidents {'and rollouts ' * (events.rollouts is None)}were not read."
    is_quiet = all(one.ended_at for one in events.incidents)
    said = ["No incident is open."] * is_quiet
    return " ".join(said + ["Rollouts were not read."] * (events.rollouts is None))


def filter_sentence(report: FleetReport, quote: Quote = quoted) -> str:
    filters = report.filters.model_dump(exclude_none=True).items()
    return " ".join(f"Only {in_words(name)} {quote(arm)}." for name, arm in filters)


def figures(report: FleetReport, events: Events) -> Iterator[Figure]:
    yield from _of_traffic(report)
    yield _down_rate(report)
    if events.rollouts:
        yield from _saved(events.rollouts)


def voice_of(report: FleetReport, quote: Quote = quoted, as_code: Quote = str) -> Voice:
    split_at = datetime.fromisoformat(report.split_at) if report.split_at else None
    return Voice(split_at, quote, as_code)


def findings_shown(report: FleetReport, *, verbose: bool) -> list[Finding]:
    """No harm is left out, however many there are."""
    return [
        one
        for place, one in enumerate(report.findings)
        if verbose or place < MOST_FINDINGS or one.does_harm
    ]


def finding_item(finding: Finding, report: FleetReport, voice: Voice, *, verbose: bool) -> Item:
    label = VERDICTS["slightlyWorse" if finding.slightly_worse else finding.verdict]
    to_do = advice(finding, voice)
    if verbose:
        sentence = finding_sentence(finding, report.margin_points, voice)
        return Item(label, sentence, "" if to_do in sentence else to_do)
    arms = f"{voice.quote(finding.arm)} against {voice.quote(finding.reference)}"
    what, names = plain_line(finding, voice), opening(f"{in_words(finding.dimension)} {arms}")
    if is_after_a_split(finding):
        names = "" if voice.split in what else f"After {voice.split}, against before"
    money = dollar_line(saving_to_show(finding), does_harm=finding.does_harm)
    rest = filter(None, [to_do, money, _warned(finding)])
    return Item(label, f"{names}. {what}" if names else what, " ".join(rest))


def _warned(finding: Finding) -> str:
    """The report says once what was not read, and a split is across time by its nature."""
    known = ("cutShort", "beforeAfter") if is_after_a_split(finding) else ("cutShort",)
    n = sum(one.code not in known for one in finding.warnings)
    return f"The full report has {counted(n, 'warning')} about it." if n else ""


def _of_traffic(report: FleetReport) -> Iterator[Figure]:
    traffic, change = report.traffic, report.change
    if not traffic:
        yield from (Figure(label, NOT_READ) for label in ("Answers", "Spend"))
        return
    is_part, apart = bool(report.completeness.answers.unread), traffic.apart
    notes = filter(None, [_growth(change.answers if change else None), answers_phrase(report)])
    yield Figure("Answers", "at least " * is_part + f"{traffic.answers:,}", ", ".join(notes))
    if traffic.total_usd is None:
        yield Figure("Spend", "not tracked")
        return
    is_part = is_part or bool(apart.unpriced_answers or apart.unpriced_side_calls)
    spend = "at least " * is_part + dollars(traffic.total_usd)
    yield Figure("Spend", spend, _growth(change.spend if change else None))


def _growth(change: FigureChange | None) -> str:
    if not change:
        return ""
    if not change.is_clear:
        return "no clear change from the window before"
    if (size := percent(abs(change.value), 0)) == "0%":
        return "about the same as in the window before"
    return f"{size} {'more' if change.value > 0 else 'less'} than in the window before"


def _down_rate(report: FleetReport) -> Figure:
    rate, change = report.overall, report.change and report.change.down_rate
    if not rate or report.coverage.complete_after:
        return Figure("Down rate", NOT_READ)
    if rate.down_rate is None:
        return Figure("Down rate", f"too few thumbs (n={rate.n:,})")
    value, note = f"{percent(rate.down_rate)} of {counted(rate.n, 'thumb')}", ""
    if change:
        moved = ("worse than" if change.value > 0 else "better than") if change.is_clear else ""
        before = f"{percent(change.before)} of {change.n:,} in the window before"
        note = f"{moved or 'no clear change from'} {before}"
    return Figure("Down rate", value, note)


def _saved(rollouts: RolloutList) -> Iterator[Figure]:
    if (usd := rollouts.saved_usd) is not None:
        label = "Saved so far" if usd >= 0 else "Extra cost so far"
        note = f"an estimate for {counted(rollouts.saved_n, 'kept rollout')}"
        if (lately := rollouts.saved_lately_usd) is not None:
            note += f"; {saved_phrase(lately)} in the last {LATELY.days} days"
        yield Figure(label, dollars(usd), note)
