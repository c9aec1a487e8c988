"""Runs and checks with no table, for the rules; and a rollout's traffic on the emulator."""

from datetime import timedelta
from itertools import count

from response_feedback.answers.marks import Mark
from response_feedback.answers.turn_facts import Turn
from response_feedback.rollouts.assessment import assess
from response_feedback.rollouts.by_hand import by_hand
from response_feedback.rollouts.check import check_of
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.step import stepped
from response_feedback.rollouts.terms import AskedTerms, question_of
from tests.support.answers import DEPLOYMENT, NOW, asked, share
from tests.support.relation import Answer, engine_with, loaded_at
from tests.support.scores import judged

NAME = "cheaper-model"
START = NOW - timedelta(days=30)
_users = count()


def day(number):
    return START + timedelta(days=number)


def started(**terms):
    fixed = asked(AskedTerms, **terms).fixed(DEPLOYMENT, START)
    return Run.started(NAME, fixed, "salt", "command", START, None)


def marked(run, arm, n, *, on, down=None, failing=0, user=None, label=None, **facts):
    """Each has its own user, unless one is named. The rates are evenly spaced."""
    marks = {NAME: Mark(NAME, run.run, run.version, arm).code}
    usd = 0.03 if arm == "control" else 0.01
    turn = Turn(day(on), usd, None, None, None, None, False, None, rollouts=marks)
    turn = turn._replace(**facts)
    return [
        Answer(
            next(_users) if user is None else user,
            turn._replace(outcome=share(failing, "error", "completed")(place)),
            None if down is None else share(down)(place),
            label and {"rollout_labels": f"{NAME}={label}"},
        )
        for place in range(n)
    ]


def as_planned(run, n, *, on, down=None, harm=0, failing=0, candidate=None, control=None):
    """The last two have the label and the facts of each side's answers."""
    holdout = run.holdout_at(day(on))
    ours = round(n * (1 - holdout.share if holdout else run.planned_share))
    worse = None if down is None else down + harm
    return [
        *marked(run, "candidate", ours, on=on, down=worse, failing=failing, **candidate or {}),
        *marked(run, "control", n - ours, on=on, down=down, **control or {}),
    ]


def daily(run, n, *, days, **more):
    """So many come at noon on each of those days."""
    return [one for on in days for one in as_planned(run, n, on=on + 0.5, **more)]


def scored(run, n, *, days, candidate=None, **judge):
    answers = []
    for on in days:
        marked = as_planned(run, n, on=on + 0.5)
        for arm, its in (("candidate", candidate), ("control", None)):
            side = [one for one in marked if arm in str(one.turn.rollouts)]
            opinions = judged(arm, len(side), **judge | (its or {}))
            answers += [b._replace(turn=a.turn) for a, b in zip(side, opinions, strict=True)]
    return answers


def check_on(run, answers, *, on):
    now = day(on)
    question = question_of(run, DEPLOYMENT, now)
    with engine_with(answers) as engine:
        return check_of(run, question, loaded_at(now, engine, question), now, 20)


def step(run, answers, on):
    return stepped(run, check_on(run, answers, on=on), day(on))


def steps(run, answers, *days):
    """No answer comes between those days, so each step finds what the last one does."""
    check = check_on(run, answers, on=days[-1])
    for on in days:
        run = stepped(run, check, day(on))
    return run


def outlook(run, answers, on):
    return outlook_by(run, check_on(run, answers, on=on), on)


def outlook_by(run, check, on):
    return assess(run.renewed(day(on)), check, day(on))


def acted(run, action, on, check=None, **options):
    return by_hand(run, action, check, "command", day(on), **options)


def said(run):
    (message,) = run.unsent
    return message.body
