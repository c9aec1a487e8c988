"""Give threads and pools' jobs the answer that started them. Python does that only for tasks."""

import threading
from collections.abc import Callable
from concurrent import futures
from functools import cache, wraps
from typing import Any

from response_feedback.recording.current import handed_over


class _State(threading.local):
    is_submitting = False


_this_thread = _State()


@cache
def hand_answers_to_threads() -> None:
    """Outside a block, both methods do just what they did."""
    start = threading.Thread.start
    submit: Callable[..., Any] = futures.ThreadPoolExecutor.submit
    pickles_its_jobs = getattr(futures, "InterpreterPoolExecutor", ())

    @wraps(start)
    def start_for_the_answer(thread: Any) -> None:
        run = thread.run
        # A pool starts its workers as jobs come, and they outlive the answer that came first.
        if not _this_thread.is_submitting and (work := handed_over(run, is_job=False)) is not run:

            def run_once() -> None:
                vars(thread).pop("run", None)  # The thread would otherwise keep the answer alive.
                work()

            thread.run = run_once
        start(thread)

    @wraps(submit)
    def submit_for_the_answer(pool: Any, job: Any, /, *arguments: Any, **options: Any) -> Any:
        if not isinstance(pool, pickles_its_jobs):
            job = handed_over(job, is_job=True)
        _this_thread.is_submitting = True
        try:
            return submit(pool, job, *arguments, **options)
        finally:
            _this_thread.is_submitting = False

    threading.Thread.start = start_for_the_answer  # type: ignore[method-assign,assignment]
    futures.ThreadPoolExecutor.submit = submit_for_the_answer  # type: ignore[method-assign]
