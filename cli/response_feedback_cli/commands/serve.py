"""Run the real handlers behind a local gateway, against what the environment names."""

import threading
from argparse import ArgumentParser, Namespace

from response_feedback_cli.commands.options import add_port


def configure(parser: ArgumentParser) -> None:
    add_port(parser)


def run(arguments: Namespace) -> None:
    # Imported here, because only the [local] extra brings what they need.
    from response_feedback_cli.local.gateway import gateway
    from response_feedback_cli.local.server import serving

    with serving(gateway(), arguments.port) as url:
        print(f"Serving at {url}/ until Ctrl+C.", flush=True)
        threading.Event().wait()
