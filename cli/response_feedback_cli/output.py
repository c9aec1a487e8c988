"""Where a command's result goes."""

import os
import select
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from pydantic import BaseModel

from response_feedback.errors import InvalidInput

DRY_RUN = "Nothing was written. Add --apply to do it."
_STANDARD_OUTPUT = 1


class ReaderLeft(Exception):
    """Whoever read standard output has had enough, as `head` does. That is no fault."""


@contextmanager
def flushing_standard_output() -> Iterator[None]:
    """Left to the interpreter's exit, a flush that fails prints an error that nothing can catch."""
    try:
        yield
    except BrokenPipeError:
        if not _has_lost_its_reader():
            raise
        _discard_output()
        raise ReaderLeft from None
    finally:
        try:
            print(end="", flush=True)
        except BrokenPipeError:  # The command is over, so its own code or error stands.
            _discard_output()


def _has_lost_its_reader() -> bool:
    """The error does not say which pipe broke."""
    pipes = select.poll()
    pipes.register(_STANDARD_OUTPUT, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in pipes.poll(0))


def _discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), _STANDARD_OUTPUT)


def show(result: BaseModel, lines: Iterable[str], *, as_json: bool) -> None:
    print(result.model_dump_json(indent=2) if as_json else "\n".join(lines))


@contextmanager
def writing(target: str) -> Iterator[TextIO]:
    """Standard output for "-". A file takes its name only once it is whole."""
    check_folder(target)
    path = Path(target)
    if target == "-":
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as output:
            yield output
    elif _is_a_stream(path):
        with path.open("a", encoding="utf-8", newline="") as output:
            yield output
    else:
        with _replacing(path.resolve()) as output:
            yield output


def check_folder(target: str) -> None:
    path = Path(target)
    if target != "-" and path.is_dir():
        raise InvalidInput(f"{target} is a folder. Give a file's name.")
    if not path.parent.is_dir():
        raise InvalidInput(f"The folder {path.parent} does not exist, so {target} was not written.")


def _is_a_stream(path: Path) -> bool:
    """A pipe, a device, or a file that the shell has already opened for us."""
    is_open_already = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_open_already or (path.exists() and not path.is_file())


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    # A folder of its own keeps the unfinished file private, and apart from another run's.
    with TemporaryDirectory(
        prefix=f"{path.name[:100]}.", suffix=".partial", dir=path.parent
    ) as folder:
        partial = Path(folder, path.name)
        with partial.open("w", encoding="utf-8", newline="") as output:
            yield output
        if path.exists():
            earlier = path.stat()
            if (earlier.st_uid, earlier.st_gid) != (partial.stat().st_uid, partial.stat().st_gid):
                with suppress(PermissionError):
                    shutil.chown(partial, earlier.st_uid, earlier.st_gid)
            partial.chmod(earlier.st_mode)
        partial.replace(path)
