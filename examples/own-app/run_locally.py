"""Run the chat, the feedback service and the stand-ins on this machine, with no AWS account."""

import logging
import os
import shlex
import signal
import subprocess
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import stand_ins
from flask import Flask
from werkzeug.middleware.shared_data import SharedDataMiddleware
from werkzeug.serving import make_server

from response_feedback.pages.scripts import web_folder

LOOPBACK = "127.0.0.1"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    # The port is taken first, because the service must know the page's origin.
    site = make_server(LOOPBACK, parser.parse_args().port, Flask(__name__), threaded=True)
    others = make_server(LOOPBACK, 0, stand_ins.app, threaded=True)
    threading.Thread(target=others.serve_forever, daemon=True).start()
    url, stand_in_url = (f"http://{LOOPBACK}:{server.port}" for server in (site, others))

    for name in [name for name in os.environ if name.startswith(("AWS_", "ANTHROPIC_", "JWT_"))]:
        del os.environ[name]
    os.environ.pop("HOST_API_URL", None)
    os.environ.update(
        ANTHROPIC_BASE_URL=stand_in_url,
        ANTHROPIC_API_KEY="local",
        JWT_ISSUER=stand_in_url,
        JWT_AUDIENCE=stand_ins.AUDIENCE,
        ALLOWED_ORIGINS=url,
        SESSION_URL_TEMPLATE=url + "/#{sessionId}",
        no_proxy=LOOPBACK,
    )
    with suppress(KeyboardInterrupt), feedback_service() as settings:
        os.environ.update(settings)
        import chat  # Only now, because it reads those settings.

        # Your own app would install the elements from npm, and bundle them.
        site.app = SharedDataMiddleware(chat.app, {"/elements": str(web_folder("src"))})
        print(f"The chat is at {url}/ and its answers are synthetic. Ctrl+C stops it.", flush=True)
        site.serve_forever()


@contextmanager
def feedback_service() -> Iterator[dict[str, str]]:
    """Yields the variables that lead to its table and its API."""
    program = Path(sys.executable).with_name("response-feedback")
    command = [str(program), "serve", "--create-table", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            settings: dict[str, str] = {}
            for line in service.stdout or ():
                if line.startswith("export "):
                    print(f"For the commands, such as `rollout start cheaper-model`:\n{line}")
                    settings |= dict(pair.split("=", 1) for pair in shlex.split(line)[1:])
                if line.startswith("Serving at "):
                    yield settings | {"FEEDBACK_API_URL": line.split()[2].rstrip("/")}
                    return
            raise SystemExit("The feedback service did not start.")
        finally:
            service.terminate()


if __name__ == "__main__":
    main()
