"""Keep a judge's calls and time out of the answers around it."""

import time
from contextlib import ExitStack

from response_feedback.recording.current import as_a_judge


class Judging:
    """Made by `Recorder.judging`, for one `with` or `async with`.

    It is no decorator, because that would end before an async judge had begun.
    """

    def __enter__(self) -> None:
        self._context = ExitStack()
        self._around = self._context.enter_context(as_a_judge())
        self._began_at = time.monotonic()

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._context.close()
        for answer, is_in_the_way in self._around:
            answer.judges.ended(self._began_at, error, is_in_the_way=is_in_the_way)

    async def __aenter__(self) -> None:
        self.__enter__()

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.__exit__(kind, error, trace)
