"""Run today's command, the release's or the bare query in a process of its own, and time it."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.rig.release import ROOT, Release
from benchmarks.rig.replay import TABLE_NAME

# Every process is told that it is this moment. So both versions count the same window, and a
# snapshot that is kept between runs never goes stale.
NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)
PROGRAMS = Path(__file__).with_name("programs")

_COMMAND = "response_feedback_cli.main"
_ANSWERED = (0, 3, 4)  # `decide` and `watch` give their answer as an exit code.
# A deployment's settings in the caller's shell, such as SNAPSHOT_URL, would change the work.
_PASSED_ON = ("AWS_", "PYTHONPATH", "TMPDIR", "no_proxy")


class Run(NamedTuple):
    result: Any
    cpu: float  # Of every thread, from the interpreter's start.
    peak_mb: float


class CommandFailed(Exception):
    pass


def run_todays(*arguments: str) -> Run:
    return _timed(_todays_environment(), _COMMAND, *arguments, "--table", TABLE_NAME, "--json")


def run_released(release: Release, *arguments: str) -> Run:
    module = "released_watch" if arguments[0] == "watch" else _COMMAND
    return _timed(release.environment(), module, *arguments, "--table", TABLE_NAME, "--json")


def run_bare_query(parquet_files: str) -> Run:
    return _timed(_todays_environment(), "bare_query", parquet_files)


def _todays_environment() -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(ROOT)}


def _timed(environment: Mapping[str, str], module: str, *arguments: str) -> Run:
    done = subprocess.run(
        [sys.executable, PROGRAMS / "timed.py", NOW.isoformat(), module, *arguments],
        env={name: value for name, value in environment.items() if name.startswith(_PASSED_ON)},
        capture_output=True,
        text=True,
    )
    if done.returncode not in _ANSWERED:
        raise CommandFailed(f"`{arguments[0]}` exited with {done.returncode}: {done.stderr}")
    cpu, peak_mb = map(float, done.stderr.splitlines()[-1].split())
    return Run(json.loads(done.stdout), cpu, peak_mb)
