"""Run a script with a release's code, and set its answers beside today's."""

import json
import sys
from pathlib import Path

from tests.support.project import run


def script(name):
    return [sys.executable, Path(__file__).with_name(name)]


def ask(release, name, *arguments, **options):
    there = {"cwd": release.folder, "env": release.environment()}
    return json.loads(run(*script(name), *arguments, **there, **options).stdout)


def within(new, old):
    """`new`, less the keys that `old` lacks."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: within(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [within(*pair) for pair in zip(new, old, strict=True)]
    return new
