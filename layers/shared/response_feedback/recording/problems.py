"""What becomes of our errors inside an app. Nothing here quotes a value or an exception's text."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from response_feedback.api.inputs import validated
from response_feedback.errors import FeedbackError
from response_feedback.model import ModelT

# The standard library's, so that the app's own logging decides where it goes.
logger = logging.getLogger("response_feedback.recorder")

MOST_WARNINGS = 1000

Recorded = Literal["answer", "score"]
_ONE: dict[Recorded, str] = {"answer": "An answer", "score": "A score"}


class Problems:
    def __init__(self, *, strict: bool) -> None:
        self.is_strict = strict
        self._warned: set[str] = set()
        self._lost = Counter[Recorded]()
        self._counting = threading.RLock()

    @contextmanager
    def survived(self, consequence: str, *, may_raise: bool = True) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.is_strict and may_raise:
                raise
            self.warn(consequence, error)

    @contextmanager
    def or_lost(self, what: Recorded = "answer", *, may_raise: bool = True) -> Iterator[None]:
        """This is `survived` for a step without which it cannot be recorded."""
        try:
            yield
        except Exception as error:
            if self.is_strict and may_raise:
                raise
            self.lost(1, what, error)

    def lost(self, count: int, what: Recorded, error: Exception) -> None:
        with self._counting:
            self._lost[what] += count
            so_far = self._lost[what]
        which = f"{_ONE[what]} is" if count == 1 else f"{count} {what}s are"
        logger.warning("%s not recorded (%s). Lost so far: %d.", which, _cause(error), so_far)

    def warn(self, consequence: str, error: Exception) -> None:
        logger.warning("%s (%s)", consequence, _cause(error))

    def usable(self, model: type[ModelT], given: Mapping[str, object]) -> ModelT:
        """Of a model whose fields are all optional. One bad value does not cost the others."""
        kept: dict[str, object] = {}
        for name, value in given.items():
            if value is not None:
                with self.survived(f"An answer's {name} is not recorded"):
                    validated(model, **{name: value})
                    kept[name] = value
        return validated(model, **kept)

    def warn_once(self, sentence: str) -> None:
        if sentence not in self._warned and len(self._warned) < MOST_WARNINGS:
            self._warned.add(sentence)
            logger.warning("%s", sentence)


def _cause(error: Exception) -> str:
    return error.detail if isinstance(error, FeedbackError) else type(error).__name__
