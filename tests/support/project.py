"""Run the project's own programs, as a user would from a shell."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*command, check=True, **options):
    done = subprocess.run(command, capture_output=True, text=True, **{"cwd": ROOT} | options)
    assert not (check and done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
    return done


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def announced_url(process):
    return re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(process, port):
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise AssertionError(f"{process.args} exited with {process.returncode}")


def wait_until(is_so, seconds=20):
    give_up_at = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < give_up_at, "It did not happen in time."
        time.sleep(0.1)
