"""An incident at a glance: its headline, its plain line, and what to do."""

from response_feedback.analysis.dimensions import declaration
from response_feedback.analysis.guardrail_wording import amount
from response_feedback.analysis.measures import DOWN, DURATION, Measure, score_of
from response_feedback.analysis.models import Compared
from response_feedback.analysis.plain_lines import means_phrase, shares_phrase
from response_feedback.analysis.wording import Quote, counted, in_words, listed, opening
from response_feedback.incidents.measures import UNCLOSED, counted_as
from response_feedback.incidents.models import IncidentFields, Slice

_AFTER_ITS_END = {
    "recovered": "Nothing needs doing.",
    "closed": "Nothing needs doing, if that level is acceptable.",
    "noData": "Check that it was meant to stop, because it was never seen to recover.",
}


def symptom(fields: IncidentFields) -> str:
    """It holds no arm's name, so that it is fit for a mail's subject."""
    if fields.kind == "silence":
        return "Thumbs have stopped"
    if fields.counts == DURATION.name:
        return "Answers got slower"
    if fields.counts != DOWN.name:
        measure = counted_as(fields.counts)
        if measure.is_mean:
            return opening(moved(measure))
        return f"{'More' if measure.worse == 'higher' else 'Fewer'} answers {measure.words}"
    return "Answers are slowly getting worse" if fields.kind == "decline" else "Answers got worse"


def headline(fields: IncidentFields, quote: Quote) -> str:
    part = fields.series
    if fields.kind == "silence":
        return symptom(fields) if fields.state == "open" else "Thumbs stopped"
    if part.measure:
        return f"{symptom(fields)} where a tool had an error"
    where = f"for {'the new ' * fields.is_new}{name_of(part, quote)}" if part.arm else "overall"
    return f"{symptom(fields)} {where}"


def plain_line(fields: IncidentFields, quote: Quote) -> str:
    if fields.state == "recovered" and fields.fresh:
        return _of_recovery(fields, fields.fresh)
    ends = {
        "closed": "An admin closed it, which is no recovery.",
        "noData": "Then too little came to judge it, which is no recovery.",
    }
    if not (fields.recent and fields.usual):
        usual = f"where the same hours of earlier weeks had {fields.usual_thumbs:,}"
        return f"No thumb came, {usual}. {ends.get(fields.state, '')}".strip()
    when = "on other answers before" if fields.is_new else "before"
    figures = _against(fields, fields.recent, fields.usual)
    if took := fields.took:
        figures = (
            f"{counted(fields.recent.n, 'answer')} took {amount(took.recent_ms, 'ms')} on average, "
            f"against {amount(took.usual_ms, 'ms')} for {fields.usual.n:,}"
        )
    return f"{figures} {when}. {ends.get(fields.state) or _why(fields, quote)}"


def advice(fields: IncidentFields, quote: Quote) -> str:
    cause = fields.cause
    if fields.state != "open":
        return _AFTER_ITS_END[fields.state]
    if fields.kind == "silence":
        return "Check that the thumb buttons still show, and still work."
    if fields.kind == "mix":
        harder = name_of(fields.grew, quote) if fields.grew else "the harder work"
        return f"Improve {harder}, or close the incident if this mix is here to stay."
    if score_of(fields.counts):
        return f"Check that the judge did not change, and then {_remedy(fields, quote)}."
    if fields.counts == UNCLOSED.name and not (cause or fields.kept_rollouts):
        return "Look in the app's logs for processes that died, or for writes that failed."
    return f"{opening(_remedy(fields, quote))}."


def moved(mean: Measure) -> str:
    return f"the mean {mean.words} {'rose' if mean.worse == 'higher' else 'fell'}"


def name_of(part: Slice, quote: Quote) -> str:
    if part.dimension and part.arm:
        return f"{in_words(part.dimension)} {quote(part.arm)}"
    return "answers with tool errors"


def _remedy(fields: IncidentFields, quote: Quote) -> str:
    cause = fields.cause
    if cause and fields.series.measure:
        return f"fix the tools that fail{f' for {name_of(cause, quote)}' if cause.arm else ''}"
    if to_blame := [quote(one.name) for one in fields.kept_rollouts if not one.others_too]:
        return f"read its bad answers, and consider rolling back {listed(to_blame)}"
    if fields.alike:
        names = [name_of(one, quote) for one in (fields.series, *fields.alike)]
        return f"find what changed in {' or '.join(names)}, and undo it"
    if not (cause and cause.dimension and cause.arm):
        return "look for what all answers share, such as a provider's outage or a new prompt"
    if fields.is_new and declaration(cause.dimension).is_chosen:
        return f"fix {name_of(cause, quote)}, or go back to what ran before"
    return f"find what changed in {name_of(cause, quote)}, and undo it"


def _why(fields: IncidentFields, quote: Quote) -> str:
    cause = fields.cause
    if fields.kind == "mix":
        return "No part got worse, but there is more of the harder work."
    if cause and fields.series.measure:
        return "Tool errors are the likeliest cause."
    if fields.alike:
        return f"It has {len(fields.alike) + 1} likely causes, which cannot be told apart."
    if cause and cause.dimension and cause.arm:
        is_named = cause == fields.series
        named = f"that {in_words(cause.dimension)}" if is_named else name_of(cause, quote)
        return f"The likeliest cause is {named}."
    return "No one cause explains it."


def _of_recovery(fields: IncidentFields, fresh: Compared) -> str:
    if not fields.recent:
        return f"Thumbs are arriving again: {fresh.n:,} came."
    if not fields.was_withdrawn:
        return f"It is back to normal: {_against(fields, fresh, fields.recent)} as it opened."
    gone = "Tool errors fell back" if fields.series.measure else "Its cause was withdrawn"
    return f"{gone}, and answers are normal again: {_against(fields, fresh)}."


def _against(fields: IncidentFields, *sides: Compared) -> str:
    measure = counted_as(fields.counts)
    levels = [(measure.level(side.down_rate or 0), side.n) for side in sides]
    if score := score_of(fields.counts):
        return means_phrase(score.text, *levels)
    if fields.counts == DOWN.name:
        return shares_phrase("thumb", "were down", *levels)
    return shares_phrase("answer", measure.words, *levels)
