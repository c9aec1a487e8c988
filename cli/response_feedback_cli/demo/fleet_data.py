"""Make the rows of the synthetic app that `story.py` describes."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from math import sin
from typing import Any, NamedTuple

from boto3.dynamodb.types import TypeDeserializer

from response_feedback.analysis.calendar import DAY
from response_feedback.answers.marks import Mark
from response_feedback.answers.scores import MessageScores, Score
from response_feedback.answers.turn_facts import Ending, Turn, TurnClass
from response_feedback.answers.turns import SessionTurns
from response_feedback.recording.cost_row import Spent
from response_feedback.recording.inputs import Facts
from response_feedback.rollouts.run import Run
from response_feedback.state.assignment import gets_candidate
from response_feedback.table import keys
from response_feedback.table.costs import decode_calls
from response_feedback.table.feedback_codec import decode_feedback
from response_feedback.table.scores import score_row
from response_feedback.table.stamp_codec import encode_turn
from response_feedback.table.values import Item
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.thumb import REASONS, MessageRef, StoredThumb
from response_feedback_cli.demo import story
from response_feedback_cli.demo.host_rows import (
    Row,
    as_item,
    cost_row,
    dollars,
    recorded_item,
    session_row,
    signal_row,
    thumb_row,
)
from response_feedback_cli.demo.story import Feature

USERS, LONGEST_CONVERSATION, GROWTH_A_DAY = 3000, 4, 0.004
FAILED, REGENERATED, UNPRICED, USES_A_TOOL, TOOL_FAILS = 0.008, 0.04, 0.002, 0.5, 0.01
SIGNALS = {"copy": 0.1, "continue": 0.02}
CORRELATION_WITH_THUMBS, IMPOLITE, RETRIED = 0.4, 0.06, 0.4
DURATION_MS, TOKENS_FOR_A_DOLLAR = 9000, 200_000
BETWEEN_MESSAGES, A_MOMENT = timedelta(minutes=2), timedelta(seconds=20)
# A reader looks for the last few minutes' thumbs in the table, which a step in the past has not.
LONGEST_STAY = (LONGEST_CONVERSATION + 3) * BETWEEN_MESSAGES


class Rows(NamedTuple):
    """The emulator is slow to load, so it gets only the conversations that have a thumb."""

    rated: list[Item]
    unrated: list[Item]


class _Conversation(NamedTuple):
    user_id: str
    session_id: str
    marks: list[Mark]
    model: str
    times_the_cost: float
    agent: str
    release: str
    codes: dict[str, str]
    is_rated: bool


class Traffic:
    """One feature's. It has its own stream of numbers, so no other's rollout can change it."""

    def __init__(self, feature: Feature, today: datetime, own_paths: Collection[str]) -> None:
        self._feature, self._today, self._own_paths = feature, today, own_paths
        self._rng = random.Random(feature.name)
        self._owed: dict[object, float] = defaultdict(self._rng.random)
        self._sessions = {True: 0, False: 0}

    def add_to(self, rows: Rows, runs: Mapping[str, Run], start: datetime, end: datetime) -> None:
        for at in self._beginnings(start, end):
            talk = self._conversation(runs, at)
            (rows.rated if talk.is_rated else rows.unrated).extend(self._converse(talk, at))

    def _beginnings(self, start: datetime, end: datetime) -> Iterator[datetime]:
        at, length = start, (LONGEST_CONVERSATION + 1) / 2
        while True:
            ago = self._days_ago(at)
            busy = (1 - GROWTH_A_DAY * ago) * (1 + 0.06 * sin(0.9 * ago))
            at += DAY * length / (self._feature.answers_a_day * busy) * self._rng.uniform(0.2, 1.8)
            if at + LONGEST_STAY >= end:
                return
            yield at

    def _conversation(self, runs: Mapping[str, Run], at: datetime) -> _Conversation:
        rng, feature = self._rng, self._feature
        user_id = f"synthetic-{rng.randrange(USERS)}"
        has_thumbs = self._days_ago(at) < story.THUMBS_BEGAN
        is_rated = has_thumbs and self._dealt(feature.rated, "rated")
        self._sessions[is_rated] += 1
        session_id = f"{feature.name}-{'' if is_rated else 'unrated-'}{self._sessions[is_rated]}"
        marks, model, prompt = [], story.LARGE, story.LONG_PROMPT
        for trial in (one for one in feature.trials if one.name in runs):
            # The steps that are skipped would each have renewed the lease.
            run = runs[trial.name].renewed(at)
            if mark := run.mark_for(user_id, at, trial.labels, session_id=session_id):
                marks.append(mark)
                chosen = trial.labels[gets_candidate(mark)]
                is_a_prompt = story.LONG_PROMPT in trial.labels
                model, prompt = (model, chosen) if is_a_prompt else (chosen, prompt)
        is_variant = feature is story.CHAT and marks
        return _Conversation(
            user_id,
            session_id,
            marks,
            model,
            times_the_cost=story.TIMES_THE_COST.get(model, 1) * story.TIMES_THE_COST.get(prompt, 1),
            agent=rng.choice(["research", "research", "writing"]),
            release=self._release(at, is_rated, *marks),
            codes={story.VARIANT_PATH: story.VARIANTS[model]} if is_variant else {},
            is_rated=is_rated and model != story.TINY,
        )

    def _release(self, at: datetime, *among: object) -> str:
        for release, days, share in story.NEW_RELEASES:
            if self._days_ago(at) < days:
                return release if self._dealt(share, release, *among) else story.USUAL_RELEASE
        return story.USUAL_RELEASE

    def _converse(self, talk: _Conversation, began: datetime) -> list[Item]:
        rng, feature, ids = self._rng, self._feature, (talk.user_id, talk.session_id)
        costs: list[Item] = []
        others: list[Item] = []
        thumbs: list[Row] = []
        classes = rng.choices(
            list(feature.classes),
            list(feature.classes.values()),
            k=rng.randint(1, LONGEST_CONVERSATION),
        )
        for turn, turn_class in enumerate(classes):
            at, index = began + turn * BETWEEN_MESSAGES, 2 * turn + 1
            message, scores = MessageRef(*ids, index), list[Score]()
            for attempt in range(1 + self._dealt(REGENERATED, "regenerated", *talk.marks)):
                at += attempt * A_MOMENT
                facts = self._facts(talk, turn_class, at)
                costs.append(
                    recorded_item(message, at, facts, self._spent(talk, facts), talk.marks)
                )
                if facts.ending:
                    is_helpful = not self._dealt(_down_rate(facts), "helpful", *_alike(talk, facts))
                    is_polite = not self._dealt(IMPOLITE, "polite", is_helpful, *talk.marks)
                    scores.append(Score(story.GOOD_JUDGE, is_helpful, at + A_MOMENT / 2, at))
                    scores.append(Score(story.USELESS_JUDGE, is_polite, at + A_MOMENT / 2, at))
            if scores:
                others.append(_out_of_the_time_index(score_row(MessageScores(message, scores), at)))
            if not facts.ending:
                continue
            for kind in (kind for kind, share in SIGNALS.items() if rng.random() < share):
                others.append(as_item(signal_row(*ids, index, kind, at + A_MOMENT)))
            if talk.is_rated:
                is_down = self._is_down(talk, facts, is_helpful=is_helpful)
                thumbs.append(thumb_row(*ids, index, -1 if is_down else 1, at + A_MOMENT))
                if is_down:
                    thumbs[-1] |= _complaint(thumbs[-1], facts)
                if rng.random() < RETRIED and is_down and turn + 1 < len(classes):
                    thumbs[-1]["retryMessageId"] = index + 1
        if rng.random() < 0.1:
            others.append(as_item(cost_row(*ids, began, callKind="title", cost=dollars(0.01))))
        if talk.is_rated:
            up, down = Counts.of(thumb["value"] for thumb in thumbs)
            others.append(as_item(session_row(*ids, began, thumbsUp=up, thumbsDown=down)))
            others += self._stamped(talk.session_id, costs, thumbs)
        return costs + others

    def _facts(self, talk: _Conversation, turn_class: TurnClass, at: datetime) -> Facts:
        rng = self._rng
        has_failed, uses_a_tool = rng.random() < FAILED, rng.random() < USES_A_TOOL
        is_tool_broken = 0 < story.TOOL_BROKE - self._days_ago(at) <= 1
        empty = story.EMPTY_ON_THE_TINY_MODEL if talk.model == story.TINY else story.EMPTY
        usual_ms = DURATION_MS * story.TIMES_THE_DURATION.get(talk.model, 1)
        ending: Ending = "empty" if self._dealt(empty, "empty", talk.model) else "complete"
        facts = Facts(
            model_id=talk.model,
            duration_ms=round(usual_ms * rng.uniform(0.5, 1.5)),
            agent_id=talk.agent,
            app_version=talk.release,
            turn_class=turn_class,
            outcome="error" if has_failed else "completed",
            ending=None if has_failed else ending,
            tool_calls=int(uses_a_tool),
            tool_errors=int(uses_a_tool and (is_tool_broken or rng.random() < TOOL_FAILS)),
        )
        return facts.model_copy(update={"codes": talk.codes})  # They are slow to validate.

    def _spent(self, talk: _Conversation, facts: Facts) -> list[Spent]:
        if not (facts.ending and facts.turn_class):
            return []
        usd = story.USD_ON_THE_LARGE_MODEL[facts.turn_class] * self._rng.uniform(0.7, 1.3)
        tokens = {"inputTokens": round(usd * TOKENS_FOR_A_DOLLAR), "outputTokens": 600}
        cost = None if self._rng.random() < UNPRICED else round(usd * talk.times_the_cost, 6)
        return [Spent(talk.model, tokens, cost)]

    def _is_down(self, talk: _Conversation, facts: Facts, *, is_helpful: bool) -> bool:
        """The two chances give the down rate, and its correlation with the judge."""
        chance = _down_rate(facts) * (1 - CORRELATION_WITH_THUMBS)
        chance += 0 if is_helpful else CORRELATION_WITH_THUMBS
        chance -= story.FOR_A_QUICKER_MODEL * (talk.model in story.TIMES_THE_DURATION)
        return self._dealt(chance, "down", is_helpful, *_alike(talk, facts))

    def _stamped(self, session_id: str, costs: list[Item], thumbs: list[Row]) -> Iterator[Item]:
        """As the scheduled function would have left them."""
        turns = SessionTurns(session_id, decode_calls(costs, self._today, self._own_paths))
        for item in map(as_item, thumbs):
            thumb = decode_feedback(item)
            assert isinstance(thumb, StoredThumb)
            yield {**item, "turnFacts": encode_turn(turns.rated_by(thumb))}

    def _dealt(self, chance: float, *among: object) -> bool:
        """Hits are dealt out evenly, or so few answers would make equal sides differ by luck."""
        owed = self._owed[among] + chance
        self._owed[among] = owed % 1
        return owed >= 1

    def _days_ago(self, at: datetime) -> float:
        return (self._today - at) / DAY


def _down_rate(facts: Facts) -> float:
    harms = (
        story.DIGEST_HARM * (facts.turn_class == "digestOnly"),
        story.BAD_RELEASE_HARM * (facts.app_version == story.BAD_RELEASE),
        story.TOOL_ERROR_HARM * bool(facts.tool_errors),
    )
    return min(story.DOWN_RATE + sum(harms), 1)


def _complaint(thumb: Row, facts: Facts) -> Row:
    """It has its own stream, so that another down rate leaves the traffic as it was."""
    rng, is_digest = random.Random(thumb["SK"]), facts.turn_class == "digestOnly"
    if facts.tool_errors:
        return {"reason": "tool_failed"}
    if rng.random() < 0.3:
        return {}
    (reason,) = rng.choices(REASONS, [12 if is_digest else 4, 3, 2, 1, 1, 1])
    if reason != "wrong" or rng.random() < 0.5:
        return {"reason": reason}
    # The host's judge has got to half of the answers that were called wrong.
    score = Decimal(rng.choice([0, 0, 1] if is_digest else [0, 1, 2])) / 2
    scores = {"Correctness": {"value": score, "n": 1}}
    evaluation = {"reason": reason, "evaluators": list(scores), "scores": scores}
    return {"reason": reason, "evaluation": evaluation, "evaluatedAt": thumb["updatedAt"]}


def _alike(talk: _Conversation, facts: Facts) -> tuple[object, ...]:
    sides = ((mark.name, mark.arm) for mark in talk.marks)
    return facts.turn_class, talk.agent, talk.release, talk.is_rated, *sides


def _out_of_the_time_index(item: Item) -> Item:
    """With only the rated answers in it, a reader with no snapshot would take those for all."""
    return {name: value for name, value in item.items() if name not in keys.BY_TIME[1:]}


def stamp(turn: Turn | None) -> Any:
    encoded: Any = encode_turn(turn)
    return TypeDeserializer().deserialize(encoded)
