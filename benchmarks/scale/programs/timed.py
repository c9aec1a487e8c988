"""Run a module's `main` on one core with the clock stopped, and say what the process used.

Usage: timed.py MOMENT MODULE [ARGUMENT ...]
"""

import os
import sys
import time
from datetime import datetime
from importlib import import_module

from benchmarks.rig.runtime import peak_memory_mb


def stop_the_clock(moment: datetime) -> None:
    # time_machine would import pytest, whose CPU and memory would count as the command's.
    sys.modules["pytest"] = None  # type: ignore[assignment]
    import time_machine

    time_machine.travel(moment.timestamp(), tick=False).start()


if __name__ == "__main__":
    moment, module, *arguments = sys.argv[1:]
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    stop_the_clock(datetime.fromisoformat(moment))
    exit_code = import_module(module).main(arguments)
    print(time.process_time(), peak_memory_mb(), file=sys.stderr)
    sys.exit(exit_code)
