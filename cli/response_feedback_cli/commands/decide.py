"""Say whether to keep a change (exit 0), roll it back (3) or wait (4)."""

from argparse import ArgumentParser, Namespace

from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback_cli.commands.fleet_options import add_snapshot, fleet_from
from response_feedback_cli.commands.options import add_question, add_table, add_verbose, asked_in
from response_feedback_cli.decision_text import brief_lines, decision_lines
from response_feedback_cli.output import show
from response_feedback_cli.progress import showing_progress

EXIT_CODES = {"keep": 0, "rollBack": 3, "wait": 4}


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_question(parser, kind=DecisionQuestion)
    add_snapshot(parser)
    add_verbose(parser)


def run(arguments: Namespace) -> int:
    question = asked_in(arguments, DecisionQuestion)
    with showing_progress() as progress:
        decision = fleet_from(arguments, progress).decide(question)
    lines = decision_lines if arguments.verbose else brief_lines
    show(decision, lines(decision), as_json=arguments.json)
    return EXIT_CODES[decision.decision]
