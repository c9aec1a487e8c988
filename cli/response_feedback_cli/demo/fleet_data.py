"""Four weeks of synthetic answers, with five things planted for the report to find.

- A real effect: `digestOnly` turns are cheaper and get more downs.
- A saving that is no worse: the small model costs less and is rated the same. It is on trial as
  the variant `small`, which is one of the deployer's own dimensions.
- A bad release: 2.6.0 is two days old, and gets far more downs.
- Harm that no thumb shows: nobody has rated the tiny model, and many of its answers are empty.
- Noise: release 2.5.0 is no different, but has too few thumbs to show it.

Far more of them are rated than in a real fleet, because the emulator is slow to load.
"""

import random
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from boto3.dynamodb.types import TypeDeserializer

from response_feedback.answers.turn_facts import Turn, TurnClass
from response_feedback.answers.turns import SessionTurns
from response_feedback.table.costs import decode_calls
from response_feedback.table.feedback_codec import decode_feedback
from response_feedback.table.stamp_codec import encode_turn
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.thumb import REASONS, StoredThumb
from response_feedback_cli.demo.conversations import COST_USD
from response_feedback_cli.demo.host_rows import (
    Row,
    as_item,
    cost_row,
    dollars,
    session_row,
    signal_row,
    thumb_row,
)
from response_feedback_cli.demo.turn_rows import READ_PAGES, ToolUse, turn_rows

SEED = 1  # One with which there are thumbs enough to keep the small model.
# Nobody has rated the last.
PRICES = {"synthetic-small": 0.4, "synthetic-large": 1.5, "synthetic-tiny": 0.1}
EMPTY_SHARES = {"synthetic-small": 0.005, "synthetic-large": 0.005, "synthetic-tiny": 0.25}
DIMENSIONS = "variant=experiment.variant"
USERS = 650
USERS_OF_THE_BAD_RELEASE = 45
BAD_RELEASE, BAD_RELEASE_DAYS, BAD_RELEASE_HARM = "2.6.0", 2, 0.3
DOWN_RATE = 0.18
DIGEST_DOWN_RATE = 0.31
CLASS_SHARES: dict[TurnClass, int] = {"full": 38, "digestOnly": 20, "retrieved": 18, "none": 24}


def fleet_rows(now: datetime, own_paths: Collection[str] = ()) -> Iterator[Row]:
    rng = random.Random(SEED)
    for number in range(USERS + USERS_OF_THE_BAD_RELEASE):
        is_bad = number >= USERS
        started = now - timedelta(days=rng.uniform(0.2, BAD_RELEASE_DAYS if is_bad else 28))
        user_id, session_id = f"synthetic-{number}", f"fleet-{number}"
        costs, thumbs = _rated_turns(rng, user_id, session_id, started, is_bad=is_bad)
        stamp_all(session_id, costs, thumbs, now, own_paths)
        up, down = Counts.of(thumb["value"] for thumb in thumbs)
        yield session_row(user_id, session_id, started, thumbsUp=up, thumbsDown=down)
        yield from costs + thumbs
        yield from _unrated_rows(user_id, session_id, started, costs)


def stamp(turn: Turn | None) -> Any:
    encoded: Any = encode_turn(turn)
    return TypeDeserializer().deserialize(encoded)


def _rated_turns(
    rng: random.Random, user_id: str, session_id: str, at: datetime, *, is_bad: bool
) -> tuple[list[Row], list[Row]]:
    """One session's cost rows, and its thumbs."""
    # Tools and retries have their own stream, so that they leave the planted effects alone.
    details = random.Random(session_id)
    strictness = rng.betavariate(4, 4) * 2  # Users differ; on average this is 1.
    version = "2.5.0" if rng.random() < 0.04 else "2.4.0"
    version, harm = (BAD_RELEASE, BAD_RELEASE_HARM) if is_bad else (version, 0)
    agent = rng.choice(["research", "research", "writing"])
    costs, thumbs, question_index = [], [], 0
    for turns_left in reversed(range(rng.randint(1, 6))):
        at += timedelta(minutes=2)
        (turn_class,) = rng.choices(list(CLASS_SHARES), list(CLASS_SHARES.values()))
        model = "synthetic-small" if rng.random() < 0.45 else "synthetic-large"
        rows = turn_rows(
            user_id,
            session_id,
            at,
            first_index=question_index + 1,
            cost_usd=COST_USD[turn_class] * PRICES[model] * rng.uniform(0.8, 1.2),
            turn_class=turn_class,
            tools=_tools(details, turn_class),
            is_empty=_is_empty(session_id, question_index + 1, model),
            modelInfo={"modelId": model},
            turnAgentId=agent,
            appVersion=version,
            **_experiment(model),
        )
        if rng.random() > 0.02:  # The host swallows a failed write.
            costs += rows
        answer_index = rows[-1]["messageId"]
        question_index = answer_index + 1

        rate = DIGEST_DOWN_RATE if turn_class == "digestOnly" else DOWN_RATE
        value = -1 if rng.random() < rate * strictness + harm else 1
        thumb = thumb_row(user_id, session_id, answer_index, value, at + timedelta(minutes=1))
        if value == -1 and rng.random() < 0.7:
            wrong = 12 if turn_class == "digestOnly" else 4
            (thumb["reason"],) = rng.choices(REASONS, [wrong, 3, 2, 1, 1, 1])
        if value == -1 and turns_left and details.random() < 0.4:
            thumb["retryMessageId"] = question_index
        if value == -1:
            thumb |= _judgement(thumb, turn_class)
        thumbs.append(thumb)
    return costs, thumbs


def _judgement(thumb: Row, turn_class: TurnClass) -> Row:
    """The host's judge has got to half of the answers that were called wrong."""
    rng = random.Random(f"judge {thumb['SK']}")
    if thumb.get("reason") != "wrong" or rng.random() < 0.5:
        return {}
    score = Decimal(rng.choice([0, 0, 1] if turn_class == "digestOnly" else [0, 1, 2])) / 2
    scores = {"Correctness": {"value": score, "n": 1}}
    evaluation = {"reason": "wrong", "evaluators": list(scores), "scores": scores}
    return {"evaluation": evaluation, "evaluatedAt": thumb["updatedAt"]}


def _unrated_rows(user_id: str, session_id: str, at: datetime, rated: list[Row]) -> Iterator[Row]:
    """Plainer and cheaper answers that nobody rated, signals, and spend that is no answer's."""
    rng = random.Random(f"unrated {session_id}")
    second_session = f"{'headless' if rng.random() < 0.05 else 'quick'}-{session_id}"
    answers = [row for row in rated if "turnDurationMs" in row]
    if rng.random() < 0.3:
        yield session_row(user_id, second_session, at)
        for turn in range(rng.randint(2, 8)):
            model = rng.choices(list(PRICES), [41, 49, 10])[0]
            (row,) = turn_rows(
                user_id,
                second_session,
                at + timedelta(minutes=turn),
                first_index=2 * turn + 1,
                cost_usd=COST_USD["none"] * PRICES[model] * rng.uniform(0.8, 1.2),
                turn_class="none",
                is_empty=_is_empty(second_session, 2 * turn + 1, model),
                modelInfo={"modelId": model},
                appVersion="2.4.0",
                **_experiment(model),
            )
            if rng.random() < 0.01:
                del row["cost"]
            yield row
            if second_session.startswith("quick"):
                answers.append(row)
    for row in answers:
        shares = {"copy": 0.12 if row["hasDocuments"] else 0.07, "continue": 0.02}
        for kind in (kind for kind, share in shares.items() if rng.random() < share):
            clicked_at = datetime.fromisoformat(row["timestamp"]) + timedelta(seconds=30)
            yield signal_row(user_id, row["sessionId"], row["messageId"], kind, clicked_at)
    if rng.random() < 0.1:
        yield cost_row(user_id, session_id, at, callKind="title", cost=dollars(0.002))


def _is_empty(session_id: str, index: int, model: str) -> bool:
    """Each answer has its own stream, so that this leaves the other planted effects alone."""
    return random.Random(f"empty {session_id} {index}").random() < EMPTY_SHARES[model]


def _experiment(model: str) -> dict[str, Any]:
    variant = {"synthetic-large": "control", "synthetic-small": "small"}.get(model)
    return {"experiment": {"variant": variant}} if variant else {}


def _tools(rng: random.Random, turn_class: TurnClass) -> list[ToolUse]:
    searches = [ToolUse("web_search", failed=rng.random() < 0.15)] if rng.random() < 0.15 else []
    return [*searches, READ_PAGES] if turn_class == "retrieved" else searches


def stamp_all(
    session_id: str, costs: list[Row], thumbs: list[Row], now: datetime, own_paths: Collection[str]
) -> None:
    """As the scheduled function would have left them."""
    turns = SessionTurns(session_id, decode_calls(map(as_item, costs), now, own_paths))
    for row in thumbs:
        thumb = decode_feedback(as_item(row))
        assert isinstance(thumb, StoredThumb)
        row["turnFacts"] = stamp(turns.rated_by(thumb))
