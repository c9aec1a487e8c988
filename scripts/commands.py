"""Walk the command's parsers, for its reference and its tests."""

from argparse import ArgumentParser, _SubParsersAction
from collections.abc import Iterator


def leaf_commands(parser: ArgumentParser, *path: str) -> Iterator[tuple[str, ArgumentParser]]:
    """Each command that can be run comes with its name as typed, such as "rollout start"."""
    groups = [one for one in parser._actions if isinstance(one, _SubParsersAction)]
    if not groups:
        yield " ".join(path), parser
    for name, below in groups[0].choices.items() if groups else ():
        yield from leaf_commands(below, *path, name)
