"""`make bench`: every performance target, from one run with the contenders interleaved.

Contenders take turns, and run from the files that their own synth packages, dated 1980 and
read-only as on Lambda. A ratio is the median of each round's own. A cold start runs from the
interpreter's start to the first answer, with the lookup of the caller and no TLS handshake.

Bare botocore makes a click's table calls and nothing else. The baseline is our routes in one
FastAPI app behind Mangum, checked to give the same answers. For messages and the profile, the
table and the host are replayed from memory, and waiting is not counted.
"""

import itertools
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import bill
from benchmarks.parity import assert_same_answers
from benchmarks.rig.data import add_session
from benchmarks.rig.dependencies import Dependencies, dependencies
from benchmarks.rig.functions import (
    Event,
    Package,
    cold_start,
    contenders,
    event,
    started,
    synthesized,
)
from benchmarks.rig.results import Line, amount, interleaved, ratio
from response_feedback import jobs
from response_feedback.jobs import DELETE_THUMB, GET_MESSAGES, GET_PROFILE, PUT_THUMB, Route

PUTTERS = ("trimmed", "put_thumb", "floor", "baseline")
# As long as real ids, because their length is part of every row's size.
CLICKED, USUAL, TENFOLD = (f"{n}0000000-0000-4000-8000-000000000000" for n in (1, 2, 3))


class Bench:
    def __init__(
        self, world: Dependencies, packages: dict[str, Package], running: ExitStack
    ) -> None:
        self.world = world
        self.packages = packages
        self.warm = {name: running.enter_context(started(one)) for name, one in packages.items()}
        self._unused_index = itertools.count(1000)

    def new_thumb(self) -> Event:
        return event(PUT_THUMB, CLICKED, next(self._unused_index), value=1)

    def usage(self, route: Route, sent: Event) -> bill.Usage:
        self.world.forget_calls()
        cpu = self.warm[route.function].invoke(sent).cpu
        return bill.Usage(list(self.world.table_calls), len(self.world.host_calls), cpu)

    def click_usage(self) -> dict[str, bill.Usage]:
        self.usage(DELETE_THUMB, event(DELETE_THUMB, CLICKED, 7))  # Both have now seen the caller.
        self.usage(PUT_THUMB, self.new_thumb())
        return {
            "New thumb": self.usage(PUT_THUMB, event(PUT_THUMB, CLICKED, 7, value=1)),
            "Flip": self.usage(PUT_THUMB, event(PUT_THUMB, CLICKED, 7, value=-1)),
            "Same value again": self.usage(PUT_THUMB, event(PUT_THUMB, CLICKED, 7, value=-1)),
            "Delete": self.usage(DELETE_THUMB, event(DELETE_THUMB, CLICKED, 7)),
        }

    def cold_starts(self) -> Iterator[Line]:
        def put(name: str) -> float:
            return cold_start(self.packages[name], self.new_thumb())

        first_events = {
            "delete_thumb": event(DELETE_THUMB, CLICKED),
            "post_signal": event(jobs.POST_SIGNAL, CLICKED, kind="copy"),
            "messages": event(GET_MESSAGES, CLICKED),
            "admin_profile": event(GET_PROFILE, CLICKED),
            "fleet_report": event(jobs.GET_FLEET),
            "stamp_thumbs": {},
        }
        puts = interleaved({name: partial(put, name) for name in PUTTERS}, rounds=101)
        trimmed, ours, stock, baseline = puts.values()
        yield ratio("Cold put, against bare botocore trimmed like ours", (ours, trimmed), 1.4)
        yield ratio("Cold put, against bare stock botocore", (ours, stock), 1.4)
        yield ratio("Cold put, against the baseline", (ours, baseline), 0.6)
        others = {
            name: partial(cold_start, self.packages[name], e) for name, e in first_events.items()
        }
        for name, took in interleaved(others, rounds=11).items():
            yield Line(f"Cold `{name}`", f"{median(took) * 1000:.0f} ms")

    def clicks(self) -> Iterator[Line]:
        def put(name: str) -> float:
            return self.warm[name].invoke(self.new_thumb()).cpu

        putters = {name: partial(put, name) for name in ("put_thumb", "trimmed", "baseline")}
        ours, bare, baseline = interleaved(putters, 400).values()
        yield ratio("Warm CPU per put, against bare botocore", (ours, bare), 1.15)
        yield ratio("Warm CPU per put, against the baseline", (ours, baseline), None)
        usages = self.click_usage()
        for (name, usage), most in zip(usages.items(), (3, 3, 2, 3), strict=True):
            yield amount(f"Table calls: {name.lower()}", len(usage.calls), most)
        host_calls = sum(usage.host_calls for usage in usages.values())
        yield amount("Host calls for those clicks, caller recently seen", host_calls, 0)
        peak = self.warm["put_thumb"].invoke(self.new_thumb()).peak_mb
        yield amount("Peak memory of a click, after 400", peak, 70, " MB")
        layer = self.packages["put_thumb"].folders[1]
        size = sum(path.stat().st_size for path in layer.rglob("*") if path.is_file())
        yield amount("Unzipped layer", size / 1e6, 25, " MB")

    def messages(self) -> Iterator[Line]:
        sent = event(GET_MESSAGES, USUAL)
        yield amount("Message route: table calls", len(self.usage(GET_MESSAGES, sent).calls), 1)

        # All of it is added: without the route, the browser would ask the host itself.
        cpu = median(self.warm["messages"].invoke(sent).cpu for _ in range(150))
        yield amount("CPU added to a load of 200 messages", cpu * 1000, None, " ms")

    def profile(self) -> Iterator[Line]:
        sent = event(GET_PROFILE, USUAL)
        first_pages = sum(not call.is_next_page for call in self.usage(GET_PROFILE, sent).calls)
        yield amount("Profile: table calls, besides further pages", first_pages, 3)

        def cpu(name: str) -> float:
            return self.warm[name].invoke(sent).cpu

        took = interleaved({name: partial(cpu, name) for name in ("admin_profile", "baseline")}, 21)
        yield ratio("Profile CPU at 2,000 cost rows, against the baseline", took.values(), 0.3)

    def growth(self, route: Route, sizes: str) -> Iterator[Line]:
        with ExitStack() as running:
            fresh = {
                size: running.enter_context(started(self.packages[route.function]))
                for size in (TENFOLD, USUAL)
            }

            def wall(size: str) -> float:
                return fresh[size].invoke(event(route, size)).wall

            took = interleaved({size: partial(wall, size) for size in fresh}, 15)
            large, usual = (fresh[size].invoke(event(route, size)).peak_mb for size in fresh)
        yield ratio(f"Time at {sizes}", took.values(), 12)
        memory = f"{large / usual:.2f}× ({large:.0f} against {usual:.0f} MB)"
        yield Line(f"Peak memory at {sizes}", memory, large / usual, 12)


def measure(bench: Bench) -> Iterator[Line]:
    world = bench.world
    add_session(world, CLICKED, cost_rows=20, messages=40)
    assert_same_answers(
        lambda route, sent: bench.warm[route.function].invoke(sent),
        lambda _, sent: bench.warm["baseline"].invoke(sent),
        CLICKED,
    )
    yield from bench.cold_starts()
    yield from bench.clicks()
    add_session(world, USUAL, cost_rows=2000, messages=200)
    add_session(world, TENFOLD, cost_rows=20_000, messages=2000)
    world.replay = True
    yield from bench.messages()
    yield from bench.profile()
    yield from bench.growth(GET_MESSAGES, "2,000 messages, against 200")
    yield from bench.growth(GET_PROFILE, "20,000 cost rows, against 2,000")


def main() -> int:
    with TemporaryDirectory() as folder, dependencies() as world, ExitStack() as running:
        packages = synthesized(Path(folder, "ours"))
        packages |= contenders(Path(folder, "theirs"), our_layer=packages["put_thumb"].folders[1])
        bench, missed = Bench(world, packages, running), False
        print("| Measure | Result | Target | |\n|---|---|---|---|")
        for line in measure(bench):
            print(line, flush=True)
            missed |= line.missed

        usages = bench.click_usage()
        cold = cold_start(packages["put_thumb"], bench.new_thumb())
        usages["New thumb, cold"] = usages["New thumb"]._replace(cpu=cold, host_calls=1)
        usages["Message load, 200 messages"] = bench.usage(GET_MESSAGES, event(GET_MESSAGES, USUAL))
        print("", bill.HEADER, *itertools.starmap(bill.bill_line, usages.items()), sep="\n")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
