"""A run in each state that it can be in, and for each cause. They share their few checks."""

from functools import cache

from response_feedback.analysis.completeness import Extent
from response_feedback.answers.marks import NO_LABEL
from response_feedback.rollouts.models import Rollout
from response_feedback.rollouts.step import stepped
from response_feedback.rollouts.store import Checked
from tests.support.answers import given
from tests.support.rollouts import acted, as_planned, check_on, daily, day, marked, scored, started

ALL_FACTS = {"duration_ms": 2000, "tool_errors": 0, "failed_calls": 0, "ending": "complete"}
SIDES = {
    arm: {"label": NO_LABEL, "model": model, **ALL_FACTS}
    for arm, model in (("candidate", "small"), ("control", "large"))
}
FOLLOWED = {"dimension": "variant", "control": "a", "candidate": "B", "from": f"{day(-9):%F}"}
ONE_STAGE = started(stages="50%")
BY_SCORE = started(decideBy="helpful", stages="50%")


def _good(run, days, n=400, **more):
    return daily(run, n, days=days, **{"down": 0.2, **SIDES, **more})


def _kept():
    return stepped(ONE_STAGE, check("week"), day(7))


def _swapping():
    tiny = SIDES | {"candidate": SIDES["candidate"] | {"model": "tiny"}}
    return _good(ONE_STAGE, [0, 1], 60) + _good(ONE_STAGE, [2], 120, **tiny)


def _lately(n, failing, on=6.9):
    return _good(ONE_STAGE, range(7)) + as_planned(ONE_STAGE, n, on=on, failing=failing, **SIDES)


_CHECKS = {
    "none": lambda: (ONE_STAGE, [], 0.01),
    "filtered": lambda: (started(agent="helper"), _good(started(), [0], 40), 1.5),
    "few": lambda: (ONE_STAGE, _good(ONE_STAGE, [0, 1], 50), 2),
    "staged": lambda: (started(), _good(started(), [0, 1], 600), 2),
    "lopsided": lambda: (ONE_STAGE, marked(ONE_STAGE, "control", 200, on=0.1), 0.2),
    "unpriced": lambda: (
        ONE_STAGE,
        daily(ONE_STAGE, 200, days=[0], candidate={"cost_usd": None}),
        1,
    ),
    "leaning": lambda: (ONE_STAGE, _good(ONE_STAGE, [0, 1], 200, harm=0.04), 2),
    "week": lambda: (ONE_STAGE, _good(ONE_STAGE, range(7), down=0.1), 7),
    "worse": lambda: (ONE_STAGE, _good(ONE_STAGE, [0], harm=0.4), 1),
    "breach": lambda: (ONE_STAGE, _good(ONE_STAGE, [0], failing=0.3), 1),
    "turning": lambda: (ONE_STAGE, _lately(200, 0.1), 7),
    "recent": lambda: (ONE_STAGE, _lately(60, 1), 7),
    "swap": lambda: (ONE_STAGE, _swapping(), 2.6),
    "holdout": lambda: (_kept(), _good(_kept(), [7], failing=0.5), 8),
    "useless judge": lambda: (
        BY_SCORE,
        scored(BY_SCORE, 3000, days=[0], agrees=False, rated=0.5),
        1,
    ),
    "worse score": lambda: (BY_SCORE, scored(BY_SCORE, 600, days=[0], candidate={"fails": 0.5}), 1),
    "no scores": lambda: (BY_SCORE, [], 0.01),
    "followed": lambda: (
        started(**FOLLOWED),
        [one for arm in "aB" for one in given(arm, 100, days=range(31, 39), down=0.02)],
        0,
    ),
    "misspelt": lambda: (started(**FOLLOWED), given("a", 30, days=[30], down=0.2), 1),
}


@cache
def _checked(name):
    run, answers, on = _CHECKS[name]()
    return run, check_on(run, answers, on=on), on


def check(name):
    return _checked(name)[1]


def at(name, on=None, *, then=(), check_has=None, **terms):
    """The run as the step left it. With `on`, the step found the same on that day."""
    run, found, checked_on = _checked(name)
    on = checked_on if on is None else on
    found = found.model_copy(update={"at": day(on), **(check_has or {})})
    run = run.model_copy(update={"terms": run.terms.model_copy(update=terms)})
    run = stepped(run.renewed(day(on)), found, day(on))
    for action in then:
        run = acted(run, action, on, found, force=True)
    if name == "holdout":
        return Checked(
            run=run, check=check("week"), holdout_check=found if run.holdout else None
        ), on
    return Checked(run=run, check=found), on


def changed(state, on=None, **fields):
    checked, then = state
    return checked.model_copy(update=fields), on or then


def _unread():
    decision, cause = check("few").decision, "The table was too slow."
    complete = decision.completeness.model_copy(
        update={"answers": Extent(since=None, until=None, unread=cause)}
    )
    return at(
        "few", 2, check_has={"decision": decision.model_copy(update={"completeness": complete})}
    )


def _untested():
    latest = check("few").latest.model_copy(
        update={"untested": ["tiny"], "is_mostly_untested": True}
    )
    checked, on = at("few")
    run = checked.run.model_copy(update={"labels": ["small"], "untested": ["tiny"]})
    return Checked(run=run, check=checked.check.model_copy(update={"latest": latest})), on


def _first_week():
    activity = check("week").activity
    return at(
        "week", check_has={"activity": activity.model_copy(update={"days": activity.days[2:]})}
    )


def _in_6_hours(**terms):
    return at("recent", check_has={"recent": check("recent").recent[1:]}, **terms)


STATES = {
    "just started": lambda: (Checked(run=started(), check=None), 0),
    "no answers yet": lambda: at("none"),
    "no scores yet": lambda: at("no scores"),
    "no answers for a day": lambda: at("none", 1.5),
    "no answers or scores for a day": lambda: at("no scores", 1.5),
    "no answers or scores for days": lambda: at("no scores", 2.5),
    "filter matches nothing": lambda: at("filtered"),
    "stage just begun": lambda: at("staged"),
    "in its hold": lambda: at("staged", hold_hours=72),
    "too few answers": lambda: at("few"),
    "too few days": lambda: at("few", max_days=5),
    "quiet days": lambda: at("leaning", 3, hold_hours=72),
    "silent": lambda: at("few", 5),
    "split in its first hours": lambda: at("lopsided"),
    "wrong split": lambda: at("lopsided", 1.2),
    "one-sided guardrail": lambda: at("unpriced"),
    "leaning to harm": lambda: at("leaning"),
    "first week": _first_week,
    "turning": lambda: at("turning"),
    "unread": _unread,
    "untested": _untested,
    "useless judge": lambda: at("useless judge"),
    "paused": lambda: at("few", then=["pause"]),
    "resumed": lambda: at("few", then=["pause", "resume"]),
    "lapsed": lambda: changed(at("few"), on=2.5),
    "figures not saved": lambda: changed(at("few", 3), check=check("few")),
    "advises a stage": lambda: at("staged", advise=True),
    "advises a keep": lambda: at("week", advise=True),
    "advises a roll-back": lambda: _in_6_hours(advise=True),
    "advised, and paused": lambda: at("breach", advise=True, then=["pause"]),
    "advises, out of time": lambda: at("few", advise=True, max_days=1),
    "followed, misspelt": lambda: at("misspelt"),
    "followed, unwatched": lambda: changed(at("misspelt", 0.5), on=0.9),
    "followed, to keep": lambda: at("followed"),
    "followed, long ago": lambda: changed(at("followed"), on=9),
    "in its holdout": lambda: at("week"),
    "holdout unwatched": lambda: changed(at("week"), on=9),
    "after its holdout": lambda: changed(at("week"), on=22),
    "kept, figures lost": lambda: changed(at("week"), on=22, check=check("few")),
    "kept by hand": lambda: at("few", then=["keep"]),
    "kept over a breach": lambda: at("breach", then=["keep"]),
    "kept over its holdout": lambda: at("holdout", then=["keep"]),
    "kept over a swap": lambda: at("swap", then=["keep"]),
    "rated worse": lambda: at("worse"),
    "scored worse": lambda: at("worse score"),
    "breached": lambda: at("breach"),
    "breached in 24 hours": lambda: at("recent"),
    "breached in 6 hours": _in_6_hours,
    "breached, figures lost": lambda: changed(at("breach"), check=check("week")),
    "swapped": lambda: at("swap"),
    "harm in its holdout": lambda: at("holdout"),
    "rolled back by hand": lambda: at("few", then=["roll-back"]),
    "rolled back, though good": lambda: at("week", advise=True, then=["roll-back"]),
    "rolled back after its keep": lambda: at("week", then=["roll-back"]),
    "undecided": lambda: at("leaning", max_days=2),
    "undecided, no answers": lambda: at("none", 60),
    "undecided, by its judge": lambda: at("useless judge", max_days=1),
    "earlier run": lambda: changed(at("week"), next_from=day(8)),
}


def shown(name):
    checked, on = STATES[name]()
    return Rollout.of(checked, day(on))
