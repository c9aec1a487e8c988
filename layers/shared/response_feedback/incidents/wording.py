"""Incidents in words, and the report that shows one."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from response_feedback.analysis.browse.question import words_if_listed
from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.guardrail_wording import amount
from response_feedback.analysis.measures import DOWN, score_of
from response_feedback.analysis.models import Compared
from response_feedback.analysis.question import Asked
from response_feedback.analysis.wording import (
    Quote,
    counted,
    listed,
    percent,
    printable,
    quoted,
)
from response_feedback.incidents.horizons import QUICK, SLOW
from response_feedback.incidents.measures import counted_as
from response_feedback.incidents.models import (
    Incident,
    IncidentFields,
    KeptRollout,
    LeadingReason,
    Means,
)
from response_feedback.incidents.series import KEPT_ROLLOUTS, Series
from response_feedback.incidents.summary import advice, headline, moved, name_of, plain_line
from response_feedback.jobs import GET_FLEET

_THE_REST = "the rest of the fleet's earlier weeks"


def start_of_hour(moment: datetime, calendar: Calendar) -> datetime:
    return calendar.local(moment).replace(minute=0, second=0, microsecond=0)


def report_query(
    question: Asked,
    first: datetime,
    split_at: datetime | None,
    only: Series | None,
    last: datetime | None = None,
) -> str:
    calendar = question.calendar
    query = {"from": str(calendar.day_of(first))}
    if last:
        query["to"] = str(calendar.day_of(last))
    if split_at:
        query["splitAt"] = f"{split_at.astimezone(UTC):%Y-%m-%dT%H:%M}Z"
    if calendar.zone_name != question.usual_zone:
        query["timeZone"] = calendar.zone_name
    if only and only.dimension and only.arm:
        query[only.dimension] = only.arm
    return f"{GET_FLEET.path}?{urlencode(query, safe=':')}"


def shown(fields: IncidentFields, question: Asked, quote: Quote = quoted) -> Incident:
    """With its times in the question's zone."""
    calendar = question.calendar
    times = {name: calendar.local(at) for name, at in fields if isinstance(at, datetime)}
    fields = fields.model_copy(update=times)
    usual = (SLOW if fields.kind == "decline" else QUICK).usual
    only = Series(fields.series.dimension, fields.series.arm)
    query = report_query(
        question,
        fields.opened_at - timedelta(hours=usual.older),
        None if fields.kind == "silence" else fields.start,
        # A report has no filter for a kept rollout.
        None if fields.is_new or only.dimension == KEPT_ROLLOUTS.name else only,
        fields.ended_at,
    )
    measure = _measure_of_its_answers(fields)
    return Incident(
        **{name: getattr(fields, name) for name in IncidentFields.model_fields},
        headline=printable(headline(fields, quote)),
        summary=printable(plain_line(fields, quote)),
        advice=printable(advice(fields, quote)),
        label=counted_as(fields.counts).label,
        measure=measure,
        measure_words=words_if_listed(measure),
        means=_means(fields),
        sentence=printable(" ".join(_opening(fields, calendar.zone_name, quote))),
        end_sentence=_ending(fields, calendar.zone_name, quote),
        query=query,
    )


def _measure_of_its_answers(fields: IncidentFields) -> str | None:
    if fields.counts != DOWN.name:
        return fields.counts
    return fields.series.measure or (fields.cause.measure if fields.cause else None)


def _means(fields: IncidentFields) -> Means | None:
    if not (measure := counted_as(fields.counts)).is_mean:
        return None
    sides = {"recent": fields.recent, "usual": fields.usual, "fresh": fields.fresh}
    harms = {name: side.down_rate if side else None for name, side in sides.items()}
    return Means.model_validate(
        {
            name: None if harm is None else round(measure.level(harm), 4)
            for name, harm in harms.items()
        }
    )


def _opening(fields: IncidentFields, zone_name: str, quote: Quote) -> Iterator[str]:
    since = f"since about {fields.start:%Y-%m-%d %H:%M} {zone_name}"
    if not (fields.recent and fields.usual):
        yield f"No thumb has come {since}, where earlier weeks had {fields.usual_thumbs:,}."
        yield "The buttons may be broken, or switched off."
        return
    before = _THE_REST if fields.is_new else "the weeks before"
    if fields.kind == "decline":
        since, before = "in the last two weeks", "four weeks that ended six weeks ago"
    recent, usual = _figure(fields, fields.recent), _figure(fields, fields.usual, is_second=True)
    figures = f"{recent} against {usual} in {before}"
    if took := fields.took:
        means = f"{amount(took.recent_ms, 'ms')} on average, against {amount(took.usual_ms, 'ms')}"
        figures = f"they took {means} in {before}. {recent} were unusually slow, against {usual}"
    yield f"{headline(fields, quote)}, {since}: {figures}."
    if means := counted_as(fields.counts).means:
        yield means
    yield from _about_the_cause(fields, quote)
    if score_of(fields.counts):
        yield "A change in the judge, or in which answers it is given, would look the same."
    if fields.counts == "down":
        yield _reason_sentence(fields.leading_reason)
    also = [counted_as(one) for one in fields.also_in]
    if shares := [one.words for one in also if not one.is_mean]:
        yield f"Also, more answers {listed(shares)}."
    if moves := [moved(one) for one in also if one.is_mean]:
        yield f"Also, {listed(moves)}."
    for rollout in fields.kept_rollouts:
        yield _rollout_sentences(rollout, quote)


def _rollout_sentences(rollout: KeptRollout, quote: Quote) -> str:
    name = f"The kept rollout {quote(rollout.name)}"
    known = f"{name} gave all of these answers."
    if rollout.share < 1:
        others = ", as did the others" * rollout.others_too
        share = percent(rollout.share)
        known = f"{name} gave {share} of these answers, and those got worse{others}."
    return (
        f"{known} That does not prove that it is the cause. "
        f"To roll it back, run `response-feedback rollout roll-back {rollout.name}`."
    )


def _about_the_cause(fields: IncidentFields, quote: Quote) -> Iterator[str]:
    cause = fields.cause
    if fields.kind == "mix":
        yield "The mix of work changed, and no part of it got worse."
        if fields.grew:
            yield f"There is more of {name_of(fields.grew, quote)}, which always does worse."
    elif cause and fields.series.measure:
        arm = cause.model_copy(update={"measure": None})
        gather = f", which gather in {name_of(arm, quote)}" if arm.arm else ""
        yield f"The likeliest cause is tool errors{gather}."
    elif fields.alike:
        names = listed([name_of(one, quote) for one in (fields.series, *fields.alike)])
        yield f"The likeliest causes are {names}, which cannot be told apart."
    elif cause and cause.arm:
        yield "With the rest held equal, it is the likeliest cause."
    else:
        yield "No one model, agent, app version or other known cause explains it."
    if fields.coincides_with:
        names = listed([name_of(one, quote) for one in fields.coincides_with])
        yield (
            f"The start of {names} only coincides with this: "
            "it is not clearly worse than anything that ran beside it."
        )


def _ending(fields: IncidentFields, zone_name: str, quote: Quote) -> str | None:
    if not fields.ended_at:
        return None
    at = f"{fields.ended_at:%Y-%m-%d %H:%M} {zone_name}"
    if fields.state == "closed":
        return f"An admin closed it at {at}. That does not mean that it recovered."
    if not fields.fresh:
        return f"No data: by {at} too little was arriving to judge it. This is not a recovery."
    if not fields.usual or fields.usual_for_fresh is None:
        return f"Recovered by {at}: thumbs are arriving again (n={fields.fresh.n:,})."
    fresh = _figure(fields, fields.fresh) + " that were slow" * bool(fields.took)
    if not fields.was_withdrawn:
        level = percent(counted_as(fields.counts).level(fields.usual_for_fresh))
        usual = f"{level} for those weekdays (n={fields.usual.n:,} in all)"
        return f"Recovered by {at}: it is back at {fresh}, against a baseline of {usual}."
    gone = f"{name_of(fields.series, quote)} was withdrawn"
    gone = "tool errors have fallen back" if fields.series.measure else gone
    return printable(f"Recovered by {at}: {gone}, and the fleet is normal again, at {fresh}.")


def _figure(fields: IncidentFields, side: Compared, *, is_second: bool = False) -> str:
    measure = counted_as(fields.counts)
    rate = "not tracked" if side.down_rate is None else percent(measure.level(side.down_rate))
    of = (
        ""
        if is_second or measure.is_mean
        else " down"
        if fields.counts == "down"
        else " of answers"
    )
    return f"{rate}{of} (n={side.n:,})"


def _reason_sentence(leading: LeadingReason | None) -> str:
    if leading is None:
        return "No one gave a reason."
    return (
        f"The leading reason is {quoted(leading.reason)}, "
        f"from {leading.users:,} of the {counted(leading.of_users, 'person')} who gave a down."
    )
