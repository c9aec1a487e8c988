"""One answer's model calls, each counted once, and what they say about how the answer ended."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from response_feedback.answers.model_ids import are_several, main_writer
from response_feedback.answers.turn_facts import Ending, Outcome
from response_feedback.api.inputs import validated
from response_feedback.errors import InvalidInput
from response_feedback.recording.cost_row import Spent, answers_model
from response_feedback.recording.deduplication import each_once
from response_feedback.recording.entries import Cut, Entry, Source
from response_feedback.recording.inputs import AboutCall, Facts
from response_feedback.recording.problems import Problems
from response_feedback.recording.reading.reply import Reply

if TYPE_CHECKING:
    from response_feedback.recording.pricing.prices import Prices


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
        self.changed_at = 0.0  # By the monotonic clock.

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
        entries = each_once(self.entries())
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
        self.changed_at = time.monotonic()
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
                    later = [one for one in later if not one.began_before(entry.ended_ns)]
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
