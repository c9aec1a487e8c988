"""Join a session's model calls into turns, and find the turn that a thumb rates.

A turn that uses tools has a cost row for each call, at indexes 2 apart. Separate turns are 2 apart
as well, and no row names its turn, so rows are joined only on evidence.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import zip_longest
from operator import attrgetter
from typing import cast

from response_feedback.answers.attempts import attempts_among, is_attempt, is_part
from response_feedback.answers.calls import Call, SessionCalls
from response_feedback.answers.model_ids import are_several, main_writer
from response_feedback.answers.turn_facts import FACTS, UNFINISHED, Ending, Turn
from response_feedback.thumbs.thumb import MessageId, MessageRef, StoredThumb

INDEX_STEP = 2  # A tool's result takes the index between two calls.
SLACK = timedelta(seconds=5)
MOMENTS = timedelta(seconds=10)
# The host reuses indexes. Rows further apart than this are different answers.
ONE_ANSWER = timedelta(hours=1)
# An answer is on the screen before its cost rows are written.
EARLY_CLICK = timedelta(minutes=1)
_IS_RECORDED = attrgetter("recorded")
_IN_RUNNING_ORDER = attrgetter("message_id", "at")


@dataclass(eq=False)
class JoinedCalls:
    """The calls of one turn."""

    calls: list[Call]  # In the order in which they ran, except that helpers' parts come first.
    indexes: Sequence[MessageId]
    may_lack_a_call: bool = False
    # Whether a new attempt soon replaced it. Only the recorder's attempts can tell.
    was_regenerated: bool | None = None

    @property
    def began_at(self) -> datetime:
        """A regeneration begins when its own block opens."""
        return self.calls[-1 if is_attempt(self.calls[-1]) else 0].at

    @cached_property
    def turn(self) -> Turn:
        return self._combined(self.calls)

    @property
    def known_costs(self) -> list[float]:
        return [usd for call in self.calls if (usd := call.known_cost_usd) is not None]

    @property
    def labels(self) -> dict[str, str] | None:
        each = (call.recorded.labels for call in self.calls if call.recorded)
        return {name: one for labels in each for name, one in (labels or {}).items()} or None

    def could_include(self, undated: Call) -> bool:
        """Whether a call would belong to this turn if it had the right time."""
        if undated.message_id is not None and undated.message_id in self.indexes:
            return True
        first, closing, index = self.calls[0], self.calls[-1], self.indexes[0]
        is_just_before = isinstance(index, int) and undated.message_id == index - INDEX_STEP
        return is_just_before and _leads_to(undated._replace(at=first.at), first, closing)

    def part_at(self, index: MessageId) -> Turn:
        return self._combined([call for call in self.calls if call.message_id == index])

    def _combined(self, calls: Sequence[Call]) -> Turn:
        each = [call.facts() for call in calls]
        if self.may_lack_a_call:
            each.insert(0, [None] * len(FACTS))
        if len(each) == 1:
            return Turn._make(each[0])
        by_fact = zip(FACTS, zip(*each, strict=True), strict=True)
        turn = Turn._make([fact.combine(values) for fact, values in by_fact])
        if are_several(call.model for call in calls):
            turn = turn._replace(several_models=True)
        if not (calls and calls[-1].whole_turn):
            return turn
        model = _main_model(calls)
        return turn._replace(model=model, ending=_ending(calls, model))


class SessionTurns:
    def __init__(self, session_id: str, found: SessionCalls) -> None:
        self.answers: list[JoinedCalls] = []
        self._session_id = session_id
        by_user: dict[str, list[Call]] = defaultdict(list)
        for call in sorted(found.calls, key=attrgetter("at")):
            if call.message_id is not None:  # A side call, such as a title's, affects no turn.
                by_user[call.user_id].append(call)
        for user_id, calls in by_user.items():
            undated = [call for call in found.undated if call.user_id == user_id]
            for joined in sorted(_join(_count_from_compaction(calls)), key=lambda j: j.began_at):
                has_only_parts = is_part(joined.calls[-1])
                joined.may_lack_a_call = has_only_parts or any(map(joined.could_include, undated))
                self.answers.append(joined)

    @cached_property
    def _by_message(self) -> dict[MessageRef, list[JoinedCalls]]:
        """Made on first use, because most of the sessions in a sweep have no thumb."""
        found: dict[MessageRef, list[JoinedCalls]] = defaultdict(list)
        for answer in self.answers:
            for index in answer.indexes:
                found[MessageRef(answer.calls[0].user_id, self._session_id, index)].append(answer)
        return found

    def given_at(self, message: MessageRef) -> Sequence[JoinedCalls]:
        """Every answer that has had this message's index, oldest first."""
        return self._by_message.get(message, ())

    def newest(self) -> dict[MessageRef, JoinedCalls]:
        return {message: answers[-1] for message, answers in self._by_message.items()}

    def seen_by(self, thumb: StoredThumb) -> JoinedCalls | None:
        return self.on_screen(thumb.message, thumb.updated_at)

    def on_screen(self, message: MessageRef, at: datetime) -> JoinedCalls | None:
        """The answer that a click at that time was about, never one given later in its place."""
        answers = self.given_at(message)
        for answer in reversed(answers):
            # An attempt's row has the time at which it began, so no click on it can be earlier.
            allowance = timedelta(0) if is_attempt(answer.calls[-1]) else EARLY_CLICK
            if answer.began_at - at <= allowance:
                return answer
        return answers[0] if answers and answers[0].began_at - at <= ONE_ANSWER else None

    def was_regenerated(self, thumb: StoredThumb) -> bool:
        """Whether the answer that it rates has given way to a new attempt under the same id."""
        answers = self.given_at(thumb.message)
        has_attempts = len(answers) > 1 and is_attempt(answers[-1].calls[-1])
        return has_attempts and self.seen_by(thumb) is not answers[-1]

    def of_earlier_attempts(
        self, last_clicks: Iterable[StoredThumb], earlier_clicks: Iterable[StoredThumb]
    ) -> list[StoredThumb]:
        """Of clicks that come newest first, the last on each attempt that has no other thumb.

        The other clicks were changes of mind about one answer, and count for nothing.
        """
        rated, thumbs = {None, *map(self.seen_by, last_clicks)}, []
        for click in filter(self.was_regenerated, earlier_clicks):
            if (answer := self.seen_by(click)) not in rated:
                rated.add(answer)
                thumbs.append(click)
        return thumbs

    def next_after(self, answer: JoinedCalls) -> JoinedCalls | None:
        """The same user's next answer in the session."""
        later = self.answers[self.answers.index(answer) + 1 :]
        return later[0] if later and later[0].calls[0].user_id == answer.calls[0].user_id else None

    def rated_by(self, thumb: StoredThumb) -> Turn | None:
        answer = self.seen_by(thumb)
        return answer.turn if answer else None


def could_have_seen(thumb: StoredThumb, answered_at: datetime) -> bool:
    return answered_at - thumb.updated_at <= ONE_ANSWER


def _main_model(calls: Sequence[Call]) -> str | None:
    """Where an app names the whole turn. The host's turns have their last call's model."""
    closing = calls[-1]
    if closing.recorded and closing.model and closing.fact("outcome") in UNFINISHED:
        return closing.model  # It was cut short, so how much it wrote says nothing.
    return main_writer(
        (call.model, call.recorded.wrote if call.recorded else call.fact("output_tokens"))
        for call in calls
    )[0]


def _ending(calls: Sequence[Call], model: str | None) -> Ending | None:
    """A helper's ending counts only if its model wrote the answer, and so a title's does not."""
    closing = calls[-1]
    has_no_call_to_speak_for_it = closing.fact("ending") and not closing.fact("calls")
    if has_no_call_to_speak_for_it or closing.fact("outcome") in (None, *UNFINISHED):
        return cast(Ending | None, closing.fact("ending"))
    endings = [call.fact("ending") for call in calls if call.model == model and call.fact("calls")]
    return endings[-1] if endings else None


def _count_from_compaction(oldest_first: Iterable[Call]) -> Iterator[Call]:
    since: int | None = None
    for call in oldest_first:
        if call.compacted:
            since = 0
        elif since is not None:
            since += 1
        yield call if since is None else call._replace(calls_since_compaction=since)


def _join(oldest_first: Iterable[Call]) -> Iterator[JoinedCalls]:
    """One user's calls. From the highest index down, each call that is left closes a turn."""
    by_id: dict[MessageId, list[Call]] = defaultdict(list)
    for call in oldest_first:
        by_id[cast(MessageId, call.message_id)].append(call)
    unclaimed: dict[int, list[Call]] = {}
    for message_id, calls in by_id.items():
        if any(map(_IS_RECORDED, calls)):
            yield from _attempts(message_id, calls)
        elif isinstance(message_id, str):
            yield from (JoinedCalls(one, [message_id]) for one in _split_into_answers(calls))
        else:
            unclaimed[message_id] = calls
    for index in sorted(unclaimed, reverse=True):
        for closing_calls in _split_into_answers(unclaimed[index]):
            calls = []
            for closing in closing_calls:
                calls += _claim_earlier_calls(closing, index, unclaimed)
            calls += closing_calls
            calls.sort(key=_IN_RUNNING_ORDER)
            first_index = cast(int, calls[0].message_id)
            yield JoinedCalls(calls, range(first_index, index + 1, INDEX_STEP))


def _attempts(message_id: MessageId, calls: Sequence[Call]) -> list[JoinedCalls]:
    """Readers of the time index hold an hour of it, so a later regeneration counts nowhere."""
    attempts = [JoinedCalls(one, [message_id]) for one in attempts_among(calls)]
    for attempt, following in zip_longest(attempts, attempts[1:]):
        if is_attempt(attempt.calls[-1]):
            is_soon = following and following.began_at - attempt.began_at <= ONE_ANSWER
            attempt.was_regenerated = bool(is_soon and is_attempt(following.calls[-1]))
    return attempts


def _split_into_answers(at_one_index: Iterable[Call]) -> list[list[Call]]:
    answers: list[list[Call]] = []
    for call in at_one_index:
        if answers and call.at - answers[-1][0].at <= ONE_ANSWER:
            answers[-1].append(call)
        else:
            answers.append([call])
    return answers


def _claim_earlier_calls(closing: Call, index: int, unclaimed: dict[int, list[Call]]) -> list[Call]:
    """Take the calls that led up to `closing` out of `unclaimed`."""
    claimed: list[Call] = []
    following = closing
    while True:
        index -= INDEX_STEP
        candidates = unclaimed.get(index, [])
        ours = [call for call in candidates if _leads_to(call, following, closing)]
        if not ours:
            return claimed
        unclaimed[index] = [call for call in candidates if not _leads_to(call, following, closing)]
        claimed += ours
        following = ours[0]


def _leads_to(call: Call, following: Call, closing: Call) -> bool:
    if call.whole_turn or closing.whole_turn:
        return False
    if call.fact("duration_ms") is not None or call.at - following.at > SLACK:
        return False
    if call.asked_for_tools and following.at - call.at <= MOMENTS:
        return True
    duration_ms = closing.fact("duration_ms")
    age_ms = (closing.at - call.at - SLACK) / timedelta(milliseconds=1)
    return duration_ms is not None and age_ms <= duration_ms
