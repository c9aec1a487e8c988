"""One check by the watch, in a terminal: what is open, and then what was and was not checked."""

from collections.abc import Iterator

from response_feedback.analysis.wording import counted, listed
from response_feedback.incidents.messages import link_to
from response_feedback.incidents.models import WatchedStatus, WatchResult
from response_feedback_cli.report_overview import incident_item
from response_feedback_cli.report_phrases import sample_notes
from response_feedback_cli.report_text import item_lines
from response_feedback_cli.terminal import wrapped

MOST_ENDED_SHOWN = 3
_WATCHED: dict[WatchedStatus, str] = {
    "checked": "Also checked",
    "behind": "Late or stopped, so a fall may be missed",
    "notRead": "Could not be read",
    "tooFew": "Too few answers to check",
    "onlyRated": "Not checked, because it is given only to rated answers",
    "notTracked": "Not tracked",
}


def watch_lines(result: WatchResult, console_url: str | None, *, verbose: bool) -> Iterator[str]:
    for one in result.incidents:
        if one.state == "open":
            item = incident_item(one, verbose=verbose)
            label = item.label + " (raises no alarm)" * (not one.raises_alarm)
            yield from item_lines(item._replace(label=label))
            yield from (wrapped(link_to(one.query, console_url), "  "), "")
    yield from map(wrapped, (*_of_thumbs(result), *_of_answers(result, verbose=verbose)))
    if not result.incidents_tracked:
        yield wrapped("Earlier incidents are not tracked here: no state table was read.")
    if ended := [one for one in result.incidents if one.ended_at][:MOST_ENDED_SHOWN]:
        yield from ("", "Incidents that ended")
    for one in ended:
        yield from item_lines(incident_item(one, verbose=verbose))


def _of_thumbs(result: WatchResult) -> Iterator[str]:
    complete, series = result.completeness, f"{result.series:,} series"
    recent, earlier = result.recent_thumbs, result.earlier_thumbs
    thumbs = f"{counted(recent, 'recent thumb')} against {counted(earlier, 'earlier one')}"
    has_drop = any(one.state == "open" and one.kind != "silence" for one in result.incidents)
    if complete.thumbs.unread:
        yield complete.thumbs.unread
        if result.series:
            yield f"Checked {series} of what was read: {thumbs}."
    elif has_drop:
        yield f"Checked {series}: {thumbs}."
    elif result.series and complete.answers.unread:
        yield f"The thumbs alone show no drop in {series}: {thumbs}."
    elif result.series:
        yield f"No drop in {series}: {thumbs}."
    else:
        yield f"Too few thumbs or people to check: {thumbs}."


def _of_answers(result: WatchResult, *, verbose: bool) -> Iterator[str]:
    for status, words in _WATCHED.items():
        has_n = verbose and status in ("checked", "tooFew", "behind")
        names = [
            one.label.lower() + f" (n={one.recent_answers:,})" * has_n
            for one in result.guardrails
            if one.status == status
        ]
        if names:
            yield f"{words}: {listed(names)}."
    if unread := result.completeness.answers.unread:
        yield unread
    yield from sample_notes(result.completeness)
