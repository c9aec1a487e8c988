"""Try everything locally, on synthetic data."""

from argparse import ArgumentParser, Namespace

from response_feedback_cli.commands.options import add_port

TABLE_NAME = "demo-sessions-metadata"


def configure(parser: ArgumentParser) -> None:
    add_port(parser)


def run(arguments: Namespace) -> None:
    # Imported here, because only the [local] extra brings what it needs.
    from response_feedback_cli.demo.launch import launch

    launch(arguments.port, TABLE_NAME)
