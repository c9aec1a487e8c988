"""Run a command or one of `programs/` in a process of its own, and time it."""

import compileall
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from benchmarks.rig.replay import TABLE_NAME
from response_feedback.settings import TABLE_VARIABLE

# Every process is told that it is this moment, so data that is kept between runs never goes stale.
NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)
RUNS_EVERY = timedelta(minutes=15)  # The sweep, the stamping and the step all have this schedule.

_ROOT = Path(__file__).parents[2]
_PROGRAMS = Path(__file__).with_name("programs")
_ANSWERED = (0, 3, 4)  # `decide` and `watch` give their answer as an exit code.
# A deployment's settings in the caller's shell, such as SNAPSHOT_URL, would change the work.
_PASSED_ON = ("AWS_", "TMPDIR", "no_proxy")


class Run(NamedTuple):
    result: Any
    cpu: float  # It counts every thread, from the interpreter's start.
    peak_mb: float


class CommandFailed(Exception):
    pass


def compile_imports() -> None:
    """Otherwise the first run of each program would pay for compiling its modules."""
    for code in ("layers", "cli", "handlers"):
        compileall.compile_dir(_ROOT / code, quiet=1)
    libraries = "import aws_lambda_powertools, boto3, duckdb, pydantic.main, tea_tasting"
    subprocess.run([sys.executable, "-c", libraries], env={}, check=True)


def run_command(*arguments: str) -> Run:
    return run_program("response_feedback_cli.main", *arguments, "--json")


def run_program(
    module: str,
    *arguments: str,
    at: datetime = NOW,
    settings: Mapping[str, str] = MappingProxyType({}),
) -> Run:
    passed_on = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    done = subprocess.run(
        [sys.executable, _PROGRAMS / "timed.py", at.isoformat(), module, *arguments],
        env={**passed_on, **settings, TABLE_VARIABLE: TABLE_NAME, "PYTHONPATH": str(_ROOT)},
        capture_output=True,
        text=True,
    )
    if done.returncode not in _ANSWERED:
        command = " ".join((module, *arguments))
        raise CommandFailed(f"`{command}` exited with {done.returncode}: {done.stderr}")
    cpu, peak_mb = map(float, done.stderr.splitlines()[-1].split())
    return Run(json.loads(done.stdout), cpu, peak_mb)
