"""Count a call once, though a span, a stream and `add` can each tell of it."""

from collections.abc import Sequence

from response_feedback.answers.model_ids import are_several
from response_feedback.recording.entries import Entry, Source

_Calls = list[tuple[Entry, set[Source]]]  # Each call comes with the sources that told of it.


def each_once(entries: Sequence[Entry]) -> list[Entry]:
    calls: _Calls = []
    for entry in entries:
        if (place := _place_of_same_call(entry, calls)) is not None:
            known, sources = calls[place]
            calls[place] = _fuller(known, entry), sources | {entry.source}
        elif totalled := _spans_totalled_by(entry, calls):
            for place in totalled:
                calls[place] = (
                    _with_price_of(entry, calls[place][0], place == totalled[-1]),
                    {"span", "add"},
                )
        else:
            calls.append((entry, {entry.source}))
    return [entry for entry, _ in calls]


def _place_of_same_call(entry: Entry, calls: _Calls) -> int | None:
    for place, (known, sources) in enumerate(calls):
        is_same = _are_twin_spans if entry.source in sources else _is_one_call
        if is_same(known, entry):
            return place
    for place, (known, sources) in enumerate(calls):
        is_left = _is_left_stream(known, entry) or _is_left_stream(entry, known)
        if is_left and entry.source not in sources:
            return place
    return None


def _spans_totalled_by(entry: Entry, calls: _Calls) -> list[int]:
    """An app can add a run's summed usage, whose calls were the latest spans."""
    if entry.source != "add" or not entry.spent.tokens:
        return []
    left, places = entry.spent.tokens["totalTokens"], list[int]()
    for place in reversed(range(len(calls))):
        known, sources = calls[place]
        if left > 0 and sources == {"span"} and known.spent.tokens:
            left -= known.spent.tokens["totalTokens"]
            places.insert(0, place)
    return places if left == 0 and len(places) > 1 else []


def _with_price_of(total: Entry, call: Entry, is_last: bool) -> Entry:
    """The list prices each call best, but a price that the app gave for the total stands."""
    if total.spent.cost_usd is None or total.spent.is_list_priced:
        return call
    cost_usd = total.spent.cost_usd if is_last else 0
    return call._replace(spent=call.spent._replace(cost_usd=cost_usd, is_list_priced=False))


def _are_twin_spans(first: Entry, second: Entry) -> bool:
    """Two libraries can each make a span of one call, and not nest them."""
    overlap = first.began_before(second.ended_ns) and second.began_before(first.ended_ns)
    return overlap and bool(first.reply.id) and first.reply.id == second.reply.id


def _is_left_stream(span: Entry, stream: Entry) -> bool:
    """When a stream is left, even after its ending, its span has no usage or has yet to end."""
    is_unfinished = span.cut != "error" and not (span.reply.reason or span.spent.tokens)
    return (
        (span.source, stream.source) == ("span", "stream")
        and is_unfinished
        and stream.is_call
        and not are_several((span.spent.model, stream.spent.model))
    )


def _is_one_call(first: Entry, second: Entry) -> bool:
    if not (first.is_call and second.is_call):
        return False
    differ_in_model = are_several((first.spent.model, second.spent.model))
    if first.reply.id and second.reply.id:
        if first.reply.id != second.reply.id:
            return False
        # An app can leave a stream, and then add the final message that its SDK read to the end.
        was_read_on = "stopped" in (first.cut, second.cut) and not differ_in_model
        if "span" in (first.source, second.source) or was_read_on:
            return True
    if (first.cut is None) != (second.cut is None):
        return False
    if differ_in_model and not first.spent.tokens:
        return False
    totals = [
        (entry.spent.tokens["totalTokens"], entry.spent.tokens["outputTokens"])
        for entry in (first, second)
        if entry.spent.tokens
    ]
    if len(totals) == 2:
        return totals[0] == totals[1]
    return not totals or bool(first.reply.id and second.reply.id)


def _is_less_full(entry: Entry) -> tuple[bool, bool]:
    return entry.source == "span", entry.cut is not None


def _fuller(first: Entry, second: Entry) -> Entry:
    """A response shows more than its span does, such as a refusal or a service tier."""
    best, other = sorted((second, first), key=_is_less_full)
    spent = best.spent
    if spent.cost_usd is None and (other.spent.cost_usd is not None or not spent.tokens):
        spent = other.spent
    elif not best.reply.model and spent.is_list_priced and other.spent.cost_usd is not None:
        spent = other.spent  # A result that names no model was priced as the block's own.
    reply = best.reply._replace(reason=best.reply.reason or other.reply.reason)
    source: Source = "span" if other.source == "span" else best.source
    return best._replace(source=source, reply=reply, spent=spent)
