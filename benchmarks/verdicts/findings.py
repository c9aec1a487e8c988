"""One report on synthetic thumbs. Each function is one run, and gives the verdicts it got."""

import random
from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from benchmarks.raters import geometric, heavy_tail, leaning, raters_giving
from benchmarks.verdicts.oracle import ByUser, Raters, compare
from response_feedback.analysis.engine import new_engine
from response_feedback.analysis.load.loader import loaded_into
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import report_on
from response_feedback.analysis.report.models import Finding
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn
from response_feedback.settings import USUAL_MINIMUM_N
from response_feedback.table.live_thumbs import LiveAnswers, RatedAnswer
from response_feedback.thumbs.thumb import MessageRef, StoredThumb

NOW = datetime(2026, 6, 1, tzinfo=UTC)
PLAIN_TURN = Turn(NOW, 0.05, "full", "dear", None, None, False, None)
THUMBS_AN_ARM = 1500
A_FEW_EACH = geometric(2)


def cheap_model_with_easier_questions(rng: random.Random) -> str:
    """It is 8 points worse on both kinds, and 80% of its questions are easy, against 20%."""

    def answers() -> Iterator[RatedAnswer]:
        for model, cost, easy_share, harm in (("cheap", 0.01, 0.8, 0.08), ("dear", 0.05, 0.2, 0)):
            for user, thumbs in raters_giving(rng, THUMBS_AN_ARM, A_FEW_EACH, model):
                kind, rate = ("none", 0.1) if rng.random() < easy_share else ("full", 0.34)
                own_rate = leaning(rng, rate + harm)
                for _ in range(thumbs):
                    yield _rated(rng, user, own_rate, model=model, cost_usd=cost, turn_class=kind)

    return _about("cheap", _findings(answers())).verdict


def digests_that_change_nothing(rng: random.Random) -> str:
    """Questions with no document are the most common, and far easier."""

    def answers() -> Iterator[RatedAnswer]:
        for kind, rate, size in (("none", 0.1, 2), ("full", 0.32, 1), ("digestOnly", 0.32, 1)):
            for user, thumbs in raters_giving(rng, size * THUMBS_AN_ARM, A_FEW_EACH, kind):
                own_rate = leaning(rng, rate)
                yield from (_rated(rng, user, own_rate, turn_class=kind) for _ in range(thumbs))

    return _about("digestOnly", _findings(answers())).verdict


def no_difference_anywhere(rng: random.Random, users: int, *, is_heavy: bool) -> list[str]:
    """Twelve findings. A user keeps to one model, agent and release."""

    def answers() -> Iterator[RatedAnswer]:
        for user in range(users):
            own_rate, model = leaning(rng, 0.2), rng.choice(["dear", "cheap", "other"])
            agent, release = rng.choice("abc"), f"1.{rng.randrange(3)}"
            for _ in range(heavy_tail(rng) if is_heavy else A_FEW_EACH(rng)):
                facts = _other_facts(rng) | {"model": model, "agent": agent, "app_version": release}
                yield _rated(rng, str(user), own_rate, **facts)

    return [finding.verdict for finding in _findings(answers())]


def heavy_tail_30_against_20(rng: random.Random, *, among_twelve: bool) -> str:
    def answers() -> Iterator[RatedAnswer]:
        for model, cost, rate in (("cheap", 0.01, 0.3), ("dear", 0.05, 0.2)):
            for user in range(250):
                own_rate, facts = leaning(rng, rate), {"model": model, "cost_usd": cost}
                if among_twelve:
                    facts |= {"agent": rng.choice("abc"), "app_version": f"1.{rng.randrange(4)}"}
                for _ in range(heavy_tail(rng)):
                    more = _other_facts(rng) if among_twelve else {}
                    yield _rated(rng, f"{model}-{user}", own_rate, **facts, **more)

    found = _findings(answers())
    assert len(found) == (12 if among_twelve else 1)
    return _about("cheap", found).verdict


def many_strata_of_few_users(rng: random.Random) -> bool:
    """Whether the 95% interval misses, with 300 users of ten thumbs each in 200 strata."""
    arms: list[dict[Hashable, ByUser]] = [{}, {}]
    for user in range(300):
        own_rate = leaning(rng, 0.2)
        downs = sum(rng.random() < own_rate for _ in range(10))
        rng.choice(arms).setdefault(rng.randrange(200), {})[str(user)] = 10 - downs, downs
    comparison = compare(*map(Raters, arms))
    assert comparison
    _, low, high = comparison.interval(0.05)
    return not low <= 0 <= high


def one_annoyed_user(rng: random.Random) -> str:
    """They add 200 downs to an arm of 100 users who are as content as elsewhere."""
    answers = [_rated(rng, "annoyed", 1, model="cheap", cost_usd=0.01) for _ in range(200)]
    for model, cost, users in (("cheap", 0.01, 100), ("dear", 0.05, 400)):
        for user in (f"{model}-{number}" for number in range(users)):
            own_rate, thumbs = leaning(rng, 0.2), range(A_FEW_EACH(rng))
            answers += [_rated(rng, user, own_rate, model=model, cost_usd=cost) for _ in thumbs]
    return _about("cheap", _findings(answers)).verdict


def _other_facts(rng: random.Random) -> dict[str, Any]:
    return {
        "turn_class": rng.choice(TURN_CLASSES),
        "agent_switched": rng.random() < 0.3,
        "calls_since_compaction": rng.choice([None, None, 0, 2, 9]),
    }


def _rated(rng: random.Random, user: str, down_rate: float, **facts: Any) -> RatedAnswer:
    message = MessageRef(user, user, 1)
    thumb = StoredThumb(message, -1 if rng.random() < down_rate else 1, None, None, NOW)
    return RatedAnswer(thumb, PLAIN_TURN._replace(**facts))


def _findings(answers: Iterable[RatedAnswer]) -> list[Finding]:
    question = Question.model_validate({"days": "1"})
    with new_engine() as engine:
        loaded = loaded_into(engine, question, question.span(NOW), LiveAnswers(list(answers)))
        return report_on(question, loaded, USUAL_MINIMUM_N).findings


def _about(arm: str, findings: Iterable[Finding]) -> Finding:
    (finding,) = (one for one in findings if one.arm == arm)
    return finding
