"""One answer's model calls, each counted once, and what they say about how the answer ended."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from response_feedback.answers.model_ids import UNCOUNTED_OUTPUT, are_several, main_writer
from response_feedback.answers.turn_facts import Ending, Outcome
from response_feedback.api.inputs import validated
from response_feedback.errors import InvalidInput
from response_feedback.recording.cost_row import Spent, answers_model
from response_feedback.recording.inputs import AboutCall, Facts
from response_feedback.recording.problems import Problems
from response_feedback.recording.replies import Reply

if TYPE_CHECKING:
    from response_feedback.recording.prices import Prices

Source = Literal["add", "stream", "span"]
Cut = Literal["error", "stopped"]


class Entry(NamedTuple):
    source: Source
    reply: Reply
    spent: Spent
    cut: Cut | None = None
    # A stream of the app's own text, or of a framework's events, can be cut but is no call.
    is_call: bool = True
    began_ns: int | None = None  # Only a span says when its call began.
    ended_ns: int = 0

    @property
    def has_answered(self) -> bool:
        return self.is_call and self.cut is None

    @property
    def may_be_billed(self) -> bool:
        """A call that failed before it gave anything, as with a 429, is taken to be free."""
        has_given = self.reply.has_output or self.spent.tokens or self.spent.cost_usd
        return self.is_call and (self.cut != "error" or bool(has_given))

    @property
    def is_more_than_a_title(self) -> bool:
        return self.spent.wrote is None or self.spent.wrote >= UNCOUNTED_OUTPUT


_Calls = list[tuple[Entry, set[Source]]]  # Each call comes with the sources that told of it.


class Ledger:
    """Threads can share it. Its entries are in the order in which their calls ended."""

    def __init__(
        self, prices: "Prices", problems: Problems, meant: str | None, now: Callable[[], datetime]
    ) -> None:
        self._prices, self._problems, self._meant, self._now = prices, problems, meant, now
        self._entries: dict[object, Entry] = {}
        self._why_calls_may_be_missing: str | None = None
        self.warning_for_no_call: str | None = None
        self.is_cached = False

    def entries(self) -> list[Entry]:
        return list(self._entries.copy().values())

    def count(
        self,
        source: Source,
        reply: Reply,
        about: Mapping[str, object],
        *,
        cut: Cut | None = None,
        key: object = None,
        period: tuple[int, int] | None = None,
    ) -> None:
        """`about` is what the app said of the call. A later count with that `key` replaces it."""
        cut = "error" if reply.has_failed else cut
        spent = Spent()  # This is what is known so far, should the next step fail.
        try:
            said = {"model_id": reply.model, "provider": reply.provider}
            said |= {name: value for name, value in about.items() if value is not None}
            call = self._problems.usable(AboutCall, said)
            call = call.model_copy(update={"model_id": call.model_id or self._meant})
            spent = Spent(call.model_id, cost_usd=call.cost_usd)
            if reply.usage or not cut:
                with self._problems.survived("A call's response could not be read"):
                    spent = self._prices.spent_on(call, reply, self._now())
        finally:
            entry = Entry(source, reply, spent._replace(was_cut=bool(cut)), cut)
            self._put(key, entry, period)

    def expect(self, model: object, key: object) -> None:
        """A span's call has begun. Its cost is unknown until it is counted, which may be never."""
        model_id = self._meant
        with suppress(InvalidInput):
            model_id = validated(AboutCall, model_id=model).model_id or model_id
        self._put(key, Entry("span", Reply(), Spent(model_id)))

    def forget_span(self, span: object) -> None:
        """A span's calls have the keys (span, 0), (span, 1) and so on."""
        place = 0
        while self._entries.pop((span, place), None):
            place += 1

    def may_miss_calls(self, cause: str) -> None:
        """Spans cannot be trusted to show every call. The cost is unknown unless the app adds."""
        self._why_calls_may_be_missing = cause

    def note_cut(self, cut: Cut | None, key: object) -> None:
        self._put(key, Entry("stream", Reply(), Spent(), cut, is_call=False))

    def summed(self, facts: Facts, *, is_part: bool) -> tuple[Facts, list[Spent]]:
        """Completes the facts of an answer that has ended. What the app said itself stands."""
        entries = _each_once(self.entries())
        spent = [entry.spent for entry in entries if entry.may_be_billed]
        cut = self._cut_that_stands(entries)
        outcome: Outcome = facts.outcome or (cut and cut.cut) or "completed"
        model_id = facts.model_id or (cut.spent.model if cut else None)
        facts = facts.model_copy(update={"outcome": outcome, "model_id": model_id})
        ending: Ending | None = None
        if self.is_cached:
            ending = "complete"
        elif not any(entry.is_call for entry in entries):
            ending = "noCall" if outcome == "completed" and not is_part else None
        elif not cut:
            ending = _ending_by(answers_model(facts, spent)[0], entries)
        if self._lacks_calls():
            cause = self._why_calls_may_be_missing
            self._problems.warn_once(f"An answer's cost is not tracked: {cause}.")
            spent.append(Spent(facts.model_id, was_cut=True))
            ending = None if ending == "noCall" else ending
        if ending == "noCall" and self.warning_for_no_call:
            self._problems.warn_once(self.warning_for_no_call)
        failed = _failed_calls(entries) if facts.failed_calls is None else facts.failed_calls
        update = {"ending": facts.ending or ending, "failed_calls": failed}
        return facts.model_copy(update=update), spent

    def _lacks_calls(self) -> bool:
        is_told = any(entry.is_call and entry.source != "span" for entry in self.entries())
        return bool(self._why_calls_may_be_missing) and not (is_told or self.is_cached)

    def _put(self, key: object, entry: Entry, period: tuple[int, int] | None = None) -> None:
        began_ns, ended_ns = period or (None, time.time_ns())
        self._entries.pop(key, None)
        self._entries[key or object()] = entry._replace(began_ns=began_ns, ended_ns=ended_ns)

    def _cut_that_stands(self, entries: Sequence[Entry]) -> Entry | None:
        for place in reversed(range(len(entries))):
            entry = entries[place]
            if entry.cut and not self._was_beside_the_answer(entry, entries):
                later = [one for one in entries[place:] if one.has_answered]
                if entry.cut == "stopped":  # An app can still make a title after its user has left.
                    later = [one for one in later if one.is_more_than_a_title]
                if entry.source == "stream":  # The span of the call that it cut can end after it.
                    later = [one for one in later if not _began_before(one, entry.ended_ns)]
                if not later:
                    return entry
        return None

    def _was_beside_the_answer(self, cut: Entry, entries: Sequence[Entry]) -> bool:
        """Whether another model gave the answer, and only something like its title was cut."""
        answered = [entry for entry in entries if entry.has_answered]
        model, _ = main_writer((entry.spent.model, entry.spent.wrote) for entry in answered)
        is_meant = self._meant and not are_several((model, self._meant))
        has_an_answer = is_meant or any(entry.is_more_than_a_title for entry in answered)
        return bool(has_an_answer) and are_several((model, cut.spent.model))


def _began_before(entry: Entry, moment_ns: int) -> bool:
    return entry.began_ns is not None and entry.began_ns < moment_ns


def _ending_by(model: str | None, entries: Sequence[Entry]) -> Ending | None:
    answered = [entry for entry in entries if entry.has_answered]
    own = [entry for entry in answered if not are_several((entry.spent.model, model))]
    return own[-1].reply.ending if own else None


def _failed_calls(entries: Sequence[Entry]) -> int | None:
    """Most SDKs retry unseen, so having seen no failure means none only where they would show."""
    calls = [entry for entry in entries if entry.is_call]
    retries = [entry.reply.retries for entry in calls if isinstance(entry.reply.retries, int)]
    failed = sum(entry.cut == "error" for entry in calls)
    if any(entry.source == "span" and entry.cut == "error" for entry in calls):
        return max(failed, sum(retries))  # A framework's count is of those same spans.
    would_show = retries or any(entry.source == "span" for entry in calls)
    return failed + sum(retries) or (0 if would_show else None)


def _each_once(entries: Sequence[Entry]) -> list[Entry]:
    """A call can come by a span, by a stream and by `add`, but only once by each."""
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
    overlap = _began_before(first, second.ended_ns) and _began_before(second, first.ended_ns)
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
    if first.reply.id and second.reply.id:
        if first.reply.id != second.reply.id:
            return False
        if "span" in (first.source, second.source):
            return True
    if (first.cut is None) != (second.cut is None):
        return False
    if are_several((first.spent.model, second.spent.model)) and not first.spent.tokens:
        return False
    totals = [
        (entry.spent.tokens["totalTokens"], entry.spent.tokens["outputTokens"])
        for entry in (first, second)
        if entry.spent.tokens
    ]
    if len(totals) == 2:
        return totals[0] == totals[1]
    return not totals or bool(first.reply.id and second.reply.id)


def _fuller(first: Entry, second: Entry) -> Entry:
    """A response shows more than its span does, such as a refusal or a service tier."""
    best, other = sorted((second, first), key=lambda entry: entry.source == "span")
    spent = best.spent
    if spent.cost_usd is None and (other.spent.cost_usd is not None or not spent.tokens):
        spent = other.spent
    elif not best.reply.model and spent.is_list_priced and other.spent.cost_usd is not None:
        spent = other.spent  # A result that names no model was priced as the block's own.
    reply = best.reply._replace(reason=best.reply.reason or other.reply.reason)
    source: Source = "span" if other.source == "span" else best.source
    return best._replace(source=source, reply=reply, spent=spent)
