"""The elements' scripts: the bundle that a page holds, and the sources that the demo serves."""

from importlib import import_module
from pathlib import Path
from typing import Literal


def bundle() -> str:
    """Every admin element as one script, which `make bundle` builds from `web/src`.

    A page holds it inline: a second request would cost a function's start and a sign-in check.
    """
    return Path(__file__).with_name("bundle.js").read_text(encoding="ascii")


def folder_of(package: str) -> Path:
    """Found by import, so that a checkout and an installed wheel work alike."""
    return Path(next(iter(import_module(package).__path__)))


def web_folder(name: Literal["pages", "src"]) -> Path:
    return folder_of(f"response_feedback_web.{name}")
