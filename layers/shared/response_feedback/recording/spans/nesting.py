"""A framework and the SDK beneath it can each make a span of one call, which counts once."""

from collections.abc import Sequence

from response_feedback.recording.reading.endings import ENDING_OF
from response_feedback.recording.reading.reply import Reply
from response_feedback.recording.spans.attributes import SpanCall

_MOST_RESENDS = 100


def calls_within(
    outer: SpanCall, inner: Sequence[SpanCall], attempts: Sequence[SpanCall]
) -> list[SpanCall]:
    """Gives the calls that a span and those inside it stand for, with the last one last."""
    calls = [*_not_among(attempts, inner), *inner]
    if not calls:
        return [outer]
    *earlier, last = calls
    if last.cut == "error":  # The outer span either failed with it, or went on to a fallback.
        has_own_call = outer.cut != "error" or (outer.reply.usage and not last.reply.usage)
        return [*calls, outer] if has_own_call else calls
    if _is_another_call(outer, calls):
        return [*calls, outer]
    is_total = any(call.cut is None for call in earlier)
    return [*earlier, _merged(last, outer, is_total=is_total)]


def with_resends(calls: Sequence[SpanCall]) -> list[SpanCall]:
    """Puts a failed call before a call for each time that its SDK sent it again."""
    every: list[SpanCall] = []
    for call in calls:
        failed = SpanCall(Reply(call.reply.model, call.reply.provider), "error")
        every += [failed] * min(call.reply.retries or 0, _MOST_RESENDS)
        every.append(call._replace(reply=call.reply._replace(retries=None)))
    return every


def _not_among(attempts: Sequence[SpanCall], inner: Sequence[SpanCall]) -> list[SpanCall]:
    models = [call.asked_model for call in inner if call.cut or call is not inner[-1]]
    others = []
    for attempt in attempts:
        if attempt.asked_model in models:
            models.remove(attempt.asked_model)
        elif not (attempt.reply.id and any(attempt.reply.id == call.reply.id for call in inner)):
            others.append(attempt)
    return others


def _is_another_call(outer: SpanCall, calls: Sequence[SpanCall]) -> bool:
    ids = [call.reply.id for call in calls if call.cut is None]
    if not (outer.reply.id and outer.reply.usage and all(ids)) or outer.reply.id in ids:
        return False
    inputs = [call.reply.usage.get("input_tokens", 0) for call in calls]
    return outer.reply.usage.get("input_tokens") not in (inputs[-1], sum(inputs))


def _merged(inner: SpanCall, outer: SpanCall, *, is_total: bool) -> SpanCall:
    """The inner span is nearer to the provider, so what it says stands."""
    near, far = inner.reply, outer.reply
    is_named = near.model and (near.model != inner.asked_model or not far.model)
    reply = near._replace(
        model=near.model if is_named or is_total else far.model,
        provider=near.provider or far.provider,
        id=near.id or far.id,
        usage=near.usage if is_total else {**far.usage, **near.usage},
        tiers=near.tiers or far.tiers,
        fees=near.fees or far.fees,
        reason=near.reason if near.reason in ENDING_OF else far.reason or near.reason,
        has_text=near.has_text or far.has_text,
    )
    # A stream that is left once its ending has come was not stopped.
    cut = None if outer.cut == "stopped" and near.reason else outer.cut
    return SpanCall(reply, inner.cut or cut, inner.asked_model)
