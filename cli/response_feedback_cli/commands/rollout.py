"""Plan, start, follow and end rollouts that run themselves."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial

from response_feedback.analysis.load.budget import UNLIMITED
from response_feedback.analysis.load.loader import Loader
from response_feedback.errors import FeedbackError
from response_feedback.rollouts.by_hand import ALSO_SPELT, Action
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.planning import NotStarted
from response_feedback.rollouts.service import Rollouts
from response_feedback.rollouts.stepping import Stepper
from response_feedback.rollouts.store import Store
from response_feedback.rollouts.terms import AskedTerms, PlanQuestion
from response_feedback_cli import rollout_text
from response_feedback_cli.commands.fleet_options import add_snapshot_location, snapshot_from
from response_feedback_cli.commands.options import (
    add_question,
    add_state_table,
    add_table,
    add_topic,
    add_verbose,
    asked_in,
    sender_from,
    settings_from,
    table_from,
)
from response_feedback_cli.output import show
from response_feedback_cli.plan_text import how_to_start, plan_lines
from response_feedback_cli.rollout_details import full_status_lines
from response_feedback_cli.rollout_screen import status_lines

EXIT_CODES = {"kept": 0, "rolledBack": 3}
STILL_OPEN_OR_UNDECIDED = 4
BY_HAND: dict[Action, str] = {
    "pause": "Give everyone control until it is resumed.",
    "resume": "Continue a paused rollout.",
    "advance": "Go to the next stage now.",
    "keep": "Give everyone the candidate now.",
    "roll-back": "Give everyone control, and end it.",
}
# With a space, like no dimension of the deployer's, whose flags share the namespace.
_NAME, _ACT, _RUN = "rollout name", "rollout act", "rollout run"


def configure(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="action")

    def add(name: str, about: str, act: Callable[[Namespace], int | None]) -> ArgumentParser:
        aliases = [spelling for spelling, meant in ALSO_SPELT.items() if meant == name]
        one = commands.add_parser(name, aliases=aliases, help=about, description=about)
        one.set_defaults(**{_ACT: act})
        if name not in ("plan", "check", "list"):
            one.add_argument(_NAME, metavar="NAME", help="the name that your app passes to choose")
        add_table(one, is_required=name in ("plan", "start", "check"))
        add_state_table(one)
        add_snapshot_location(one)
        add_topic(one)
        return one

    add_question(
        add("plan", "Estimate how many days a rollout needs.", _plan),
        leave_out=["rollout_name"],
        kind=PlanQuestion,
    )
    add_question(
        add("start", "Start a rollout. Its terms are then fixed.", _start), kind=AskedTerms
    )
    add("check", "Judge every rollout now, and act.", _check)
    status = add("status", "Show one. Exit 0 if kept, 3 if rolled back, otherwise 4.", _status)
    status.add_argument(
        "--run", dest=_RUN, type=_run_number, metavar="N", help="an earlier run's number"
    )
    add_verbose(status)
    add("list", "List the rollouts and their savings.", _list)
    for action, about in BY_HAND.items():
        change = add(action, about, partial(_change, action))
        change.set_defaults(force=False)
        if action == "keep":
            change.add_argument(
                "--force", action="store_true", help="keep even a harmful or swapped candidate"
            )


def run(arguments: Namespace) -> int | None:
    code: int | None = getattr(arguments, _ACT)(arguments)
    return code


def _plan(arguments: Namespace) -> None:
    plan = Rollouts(_parts(arguments, needs_state=False)).plan(asked_in(arguments, PlanQuestion))
    show(plan, plan_lines(plan), as_json=arguments.json)


def _start(arguments: Namespace) -> None:
    asked = asked_in(arguments, AskedTerms)
    try:
        started = Rollouts(_parts(arguments)).start(getattr(arguments, _NAME), asked, "command")
    except NotStarted as refused:
        raise FeedbackError(f"{refused.detail} {how_to_start(refused.plan)}") from None
    show(started, rollout_text.started_lines(started), as_json=arguments.json)


def _check(arguments: Namespace) -> None:
    parts = _parts(arguments)
    step = Stepper(parts).take(parts.store.everything())
    listed = Rollouts(parts).all(with_savings=False).rollouts
    show(step, rollout_text.step_lines(step, listed), as_json=arguments.json)
    if step.problems:
        raise FeedbackError(" ".join(step.problems))


def _status(arguments: Namespace) -> int:
    rollout = Rollouts(_parts(arguments)).status(
        getattr(arguments, _NAME), getattr(arguments, _RUN)
    )
    lines = full_status_lines if arguments.verbose else status_lines
    show(rollout, lines(rollout), as_json=arguments.json)
    return EXIT_CODES.get(rollout.state, STILL_OPEN_OR_UNDECIDED)


def _list(arguments: Namespace) -> None:
    listed = Rollouts(_parts(arguments)).all()
    show(listed, rollout_text.list_lines(listed), as_json=arguments.json)


def _change(action: Action, arguments: Namespace) -> None:
    rollouts, name = Rollouts(_parts(arguments)), getattr(arguments, _NAME)
    rollout = rollouts.change(name, action, "command", force=arguments.force)
    show(rollout, rollout_text.changed_lines(rollout), as_json=arguments.json)


def _run_number(text: str) -> int:
    if not (text.strip().isdecimal() and int(text)):
        raise ArgumentTypeError("must be a run's number, from 1")
    return int(text)


def _parts(arguments: Namespace, *, needs_state: bool = True) -> Parts:
    settings, table = settings_from(arguments, needs_state=needs_state), table_from(arguments)
    store = Store(table.beside(settings.feedback_state_table))
    loader = Loader(table, snapshot_from(settings.snapshot_url, arguments), UNLIMITED)
    return Parts(store, loader, settings, sender_from(arguments, settings), table.now)
