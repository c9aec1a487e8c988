"""The release's command, with a `watch` that reads a snapshot as the release's route does."""

# These imports are the release's modules, which mypy would look for in today's code.
# mypy: ignore-errors

from argparse import ArgumentParser, Namespace

from response_feedback.snapshot import reader
from response_feedback_cli.commands import watch
from response_feedback_cli.commands.fleet_options import add_snapshot, fleet_from
from response_feedback_cli.commands.options import add_table
from response_feedback_cli.main import main as released_main
from response_feedback_cli.progress import showing_progress


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_snapshot(parser)


def run(arguments: Namespace) -> None:
    with showing_progress() as progress:
        print(fleet_from(arguments, progress).watch().model_dump_json())


def main(arguments: list[str]) -> int:
    # Past its cap, the release would leave the snapshot out, and check only the live thumbs.
    reader.MOST_SINGLE_THUMBS = 1_000_000_000
    watch.configure, watch.run = configure, run
    return released_main(arguments)
