"""One report on synthetic thumbs. Each world is one run's answers, all given at one moment."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from benchmarks.raters import (
    A_FEW_EACH,
    Flags,
    Ints,
    downs_of,
    heavy_tail,
    raters_giving,
    raters_of,
)
from benchmarks.verdicts.answers import Answers, Arms, thumbs_of
from benchmarks.verdicts.judging import findings
from benchmarks.verdicts.oracle.sums import Rows, compare
from response_feedback.answers.turn_facts import TURN_CLASSES

THUMBS_AN_ARM = 1500
CHEAP_USD, DEAR_USD = 0.01, 0.05


def verdict_on(arm: str, answers: Answers) -> str:
    (finding,) = (one for one in findings(answers) if one.arm == arm)
    return finding.verdict


def finds_any(answers: Answers) -> bool:
    return any(one.verdict in ("worse", "better") for one in findings(answers))


def cheap_model_with_easier_questions(rng: Generator) -> Answers:
    """It is 8 points worse on both kinds, and 80% of its questions are easy, against 20%."""
    user, model = _groups_giving(rng, [THUMBS_AN_ARM] * 2)
    is_cheap = model == 1
    is_easy = rng.random(len(model)) < np.where(is_cheap, 0.8, 0.2)
    is_down = downs_of(rng, user, np.where(is_easy, 0.1, 0.34) + 0.08 * is_cheap)
    kind = Arms.either("full", "none", is_easy[user])
    return _thumbs(user, is_down, {"turnClass": kind}, is_cheap[user])


def digests_that_change_nothing(rng: Generator) -> Answers:
    """Questions with no document are the most common, and far easier."""
    user, kind = _groups_giving(rng, [2 * THUMBS_AN_ARM, THUMBS_AN_ARM, THUMBS_AN_ARM])
    is_down = downs_of(rng, user, np.where(kind == 0, 0.1, 0.32))
    return _thumbs(user, is_down, {"turnClass": Arms(("none", "full", "digestOnly"), kind[user])})


def no_difference_anywhere(rng: Generator, users: int, *, is_heavy: bool) -> Answers:
    """It has twelve findings. A user keeps to one model, agent and release."""
    user = raters_of((heavy_tail if is_heavy else A_FEW_EACH)(rng, users))
    model = Arms.at_random(rng, users, "dear", "cheap", "other").taking(user)
    arms = {"model": model, **_other_arms(rng, user, releases=3)}
    return _thumbs(user, downs_of(rng, user, np.full(users, 0.2)), arms)


def heavy_tail_30_against_20(rng: Generator, *, among_twelve: bool) -> Answers:
    user, is_cheap = raters_of(heavy_tail(rng, 500)), np.arange(500) < 250
    arms = _other_arms(rng, user, releases=4) if among_twelve else {}
    return _thumbs(user, downs_of(rng, user, np.where(is_cheap, 0.3, 0.2)), arms, is_cheap[user])


def one_annoyed_user(rng: Generator) -> Answers:
    """They add 200 downs to an arm of 100 users who are as content as elsewhere."""
    user = raters_of(np.append(200, A_FEW_EACH(rng, 500)))
    is_down = downs_of(rng, user, np.full(501, 0.2)) | (user == 0)
    return _thumbs(user, is_down, {}, user <= 100)


def many_strata_of_few_users(rng: Generator) -> bool:
    """The result says whether the 95% interval misses: 300 users, ten thumbs each, 200 strata."""
    user = raters_of(np.full(300, 10))
    is_arm, stratum = rng.random(300) < 0.5, rng.integers(200, size=300)
    is_down = downs_of(rng, user, np.full(300, 0.2))
    comparison = compare(Rows(user, is_arm[user], stratum[user], is_down))
    assert comparison
    _, low, high = comparison.interval(0.05)
    return not low <= 0 <= high


def _groups_giving(rng: Generator, thumbs: Sequence[int]) -> tuple[Ints, Ints]:
    """The result has the user of each thumb, and the group of each user."""
    given = [np.bincount(raters_giving(rng, many, A_FEW_EACH)) for many in thumbs]
    return raters_of(np.concatenate(given)), raters_of(np.array([len(one) for one in given]))


def _other_arms(rng: Generator, user: Ints, releases: int) -> dict[str, Arms]:
    users, thumbs = int(user.max()) + 1, len(user)
    names = (f"1.{number}" for number in range(releases))
    return {
        "agent": Arms.at_random(rng, users, *"abc").taking(user),
        "appVersion": Arms.at_random(rng, users, *names).taking(user),
        "turnClass": Arms.at_random(rng, thumbs, *TURN_CLASSES),
        "agentSwitch": Arms.either("same agent", "switched agent", rng.random(thumbs) < 0.3),
        "callsSinceCompaction": Arms(
            ("never", "same call", "1-3 calls", "4+ calls"), rng.choice([0, 0, 1, 2, 3], thumbs)
        ),
    }


def _thumbs(
    user: Ints, is_down: Flags, arms: dict[str, Arms], is_cheap: Flags | None = None
) -> Answers:
    usd = np.full(len(user), DEAR_USD)
    if is_cheap is not None:
        usd[is_cheap] = CHEAP_USD
        arms = {"model": Arms.either("dear", "cheap", is_cheap), **arms}
    return Answers(np.zeros_like(user), user, thumbs_of(is_down), arms, cost_usd=usd)
