"""Run the API and the rollouts locally, configured by environment variables."""

import threading
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack

from response_feedback_cli.commands.options import add_port


def configure(parser: ArgumentParser) -> None:
    add_port(parser)
    parser.add_argument(
        "--create-table",
        action="store_true",
        help="make empty tables, at $AWS_ENDPOINT_URL or else in memory",
    )
    parser.add_argument(
        "--allow-recording",
        action="store_true",
        help="let any local program call the IAM routes unsigned",
    )


def run(arguments: Namespace) -> None:
    # Imported here, because only the [local] extra brings what they need.
    from response_feedback_cli.local.empty_table import empty_table
    from response_feedback_cli.local.gateway import gateway
    from response_feedback_cli.local.server import serving
    from response_feedback_cli.local.steps import Steps

    with ExitStack() as running:
        about_table = ""
        if arguments.create_table:
            about_table = running.enter_context(empty_table())
        app = gateway(allow_recording=arguments.allow_recording)
        url = running.enter_context(serving(app, arguments.port))
        running.enter_context(Steps().on_a_timer())
        print(f"{about_table}Serving at {url}/ until Ctrl+C.", flush=True)
        threading.Event().wait()
