"""What becomes of our errors inside an app. Nothing here quotes a value or an exception's text."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from response_feedback.api.inputs import validated
from response_feedback.errors import FeedbackError
from response_feedback.model import ModelT

# The standard library's, so that the app's own logging decides where it goes.
logger = logging.getLogger("response_feedback.recorder")

MOST_WARNINGS = 1000


class Problems:
    def __init__(self, *, strict: bool) -> None:
        self._strict = strict
        self._warned: set[str] = set()

    @contextmanager
    def survived(self, consequence: str, *, may_raise: bool = True) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._strict and may_raise:
                raise
            cause = error.detail if isinstance(error, FeedbackError) else type(error).__name__
            logger.warning("%s (%s)", consequence, cause)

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
