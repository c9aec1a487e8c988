"""Where a result can go, and what a signal leaves behind."""

import json
import os
import signal
import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from boto3.dynamodb.types import TypeSerializer
from werkzeug import Request, Response

from response_feedback.analysis.engine import new_engine
from response_feedback_cli.local.server import serving
from tests.support.project import run

PROGRAM = Path(sys.executable).with_name("response-feedback")
WRITERS = {"export": ("export", "--output"), "report": ("report", "--html")}


@pytest.fixture(params=WRITERS)
def write(request, command, table):
    table.add_thumb()
    return lambda target: command(*WRITERS[request.param], target).code


def test_a_fifo_stays_a_fifo_and_gets_the_result(write, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    with ThreadPoolExecutor(1) as reader:
        received = reader.submit(fifo.read_bytes)
        assert write(fifo) == 0
    assert received.result()
    assert fifo.is_fifo()


def test_a_link_stays_a_link_and_a_private_file_stays_private(write, tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private)

    assert write(link) == 0

    assert (link.is_symlink(), stat.S_IMODE(private.stat().st_mode)) == (True, 0o600)
    assert private.read_bytes()
    assert sorted(tmp_path.iterdir()) == [link, private]


def test_the_shell_can_take_the_result(table, tmp_path):
    table.add_thumb()
    script = """echo earlier > log; "$0" export --json --output /dev/stdout >> log
        "$0" export --json --output >(gzip > zipped); wait $!; gunzip < zipped"""
    unzipped = run("bash", "-ec", script, PROGRAM, cwd=tmp_path).stdout
    assert '"sessionId":"s1"' in unzipped
    assert (tmp_path / "log").read_text() == f"earlier\n{unzipped}"


def stopped_by(sent, *arguments, once):
    with subprocess.Popen([PROGRAM, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            once()
            process.send_signal(sent)
            # Far less than the 150 s for which the command would wait for the table.
            assert "Traceback" not in process.communicate(timeout=25)[1]
        finally:
            process.kill()
    return process.returncode


def test_sigterm_leaves_no_unfinished_file(table, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        held, url = [], f"http://127.0.0.1:{silent.getsockname()[1]}"
        arguments = "export", "--endpoint-url", url, "--output", tmp_path / "thumbs.csv"
        code = stopped_by(signal.SIGTERM, *arguments, once=lambda: held.append(silent.accept()))
    assert (code, list(tmp_path.iterdir())) == (143, [])


def test_ctrl_c_stops_a_report_whose_cost_queries_hang(table):
    hanging, over = threading.Event(), threading.Event()
    item = TypeSerializer().serialize(table.add_thumb())["M"]

    @Request.application
    def dynamodb(request):
        if b"SessionLookupIndex" in request.get_data():
            hanging.set()
            over.wait()
        return Response(json.dumps({"Items": [item]}))

    with serving(dynamodb) as url:
        try:
            code = stopped_by(signal.SIGINT, "report", "--endpoint-url", url, once=hanging.wait)
        finally:
            over.set()
    assert code == 130


def test_ctrl_c_in_the_middle_of_a_query_is_still_ctrl_c():
    def count_for_ever():
        with new_engine() as engine:
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
            engine.rows("SELECT max(hash(range)) FROM range(1_000_000_000_000)")

    with pytest.raises(KeyboardInterrupt):
        count_for_ever()


def into_a_closed_pipe(*arguments):
    """As after `head` has had its lines."""
    reading, writing = os.pipe()
    os.close(reading)
    environment = {name: one for name, one in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with os.fdopen(writing, "w") as pipe:
        done = subprocess.run(
            [PROGRAM, *arguments], stdout=pipe, stderr=subprocess.PIPE, text=True, env=environment
        )
    return done.returncode, done.stderr


def test_head_gets_no_error_and_changes_no_commands_code(command, table):
    command("rollout", "start", "trial")
    assert into_a_closed_pipe("rollout", "status", "trial") == (4, "")
    assert into_a_closed_pipe("erase", "--help") == (0, "")


def test_head_stops_a_long_output_quietly_but_not_as_a_success(table):
    table.add_thumb()
    code, said = into_a_closed_pipe("export")
    assert (code, "pipe" in said.lower(), "Traceback" in said) == (141, False, False)


def test_any_other_broken_pipe_is_an_error(command, table):
    table.add_thumb()
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        done = command("export", "--output", f"/dev/fd/{pipe.fileno()}")
    assert (done.code, "Broken pipe" in done.err) == (1, True)
