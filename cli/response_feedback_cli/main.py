"""The entry point: pick a command, and turn any expected failure into one plain line."""

import os
import signal
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import ValidationError

from response_feedback.api.inputs import explain
from response_feedback.errors import FeedbackError
from response_feedback.start_up import collect_garbage_rarely
from response_feedback_cli.output import ReaderLeft, flushing_standard_output

PROGRAM = "response-feedback"
COMMANDS = (
    *("demo", "serve"),
    *("report", "decide", "rollout", "watch"),
    *("snapshot", "export", "scores", "doctor", "backfill", "reconcile", "erase"),
)
INTERRUPTED = 130
PIPE_CLOSED = 141  # It is not 0, which from `rollout status` means kept.
TERMINATED = 143


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    # Metrics are lines on standard output that only CloudWatch wants.
    os.environ.setdefault("POWERTOOLS_METRICS_DISABLED", "true")
    collect_garbage_rarely()
    try:
        with flushing_standard_output(), _cleaning_up_on_sigterm():
            typed = sys.argv[1:] if argv is None else argv
            # Only the command that was asked for is imported, so that it starts sooner.
            names = [name for name in typed[:1] if name in COMMANDS] or COMMANDS
            arguments = build_parser(names).parse_args(typed)
            return arguments.run(arguments) or 0
    except ReaderLeft:
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except ModuleNotFoundError as error:
        return _fail(f"{error.name} is missing. Install this package with its [local] extra.")
    except ValidationError as error:
        return _fail(explain(error))
    except (FeedbackError, BotoCoreError, ClientError, OSError) as error:
        return _fail(str(error))


@contextmanager
def _cleaning_up_on_sigterm() -> Iterator[None]:
    """By default the process would die on the spot, and leave an unfinished file."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Only the main thread can handle a signal.
        return
    earlier = signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def build_parser(names: Sequence[str] = COMMANDS) -> ArgumentParser:
    parser = _Parser(prog=PROGRAM, description="Content-free thumbs, joined to cost.")
    commands = parser.add_subparsers(required=True, metavar="command")
    for name in names:
        module = import_module(f"response_feedback_cli.commands.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def _fail(message: str) -> int:
    print(f"{PROGRAM}: {' '.join(message.split())}", file=sys.stderr)
    return 1
