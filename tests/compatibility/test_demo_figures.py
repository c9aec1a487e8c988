"""Today's code gives the second release's figures, on that release's demo table and snapshot."""

import os
import shlex
from subprocess import PIPE
from unittest import mock

import pytest

from benchmarks.scale.figures import less_corrected
from tests.compatibility.comparing import ask, script, within
from tests.support.project import ROOT, announced_url, running
from tests.support.releases import Release

ANALYSES = ["report", "filtered report", "decision", "watch", "list", "sample", "authors"]


@pytest.fixture(scope="module")
def replies(second):
    there = {"cwd": second.folder, "env": second.environment()}
    with running(*script("demo_figures.py"), "demo", stdout=PIPE, **there) as demo:
        host = f"{announced_url(demo)}/host-api"
        exports = next(line for line in demo.stdout if line.startswith("export"))
        variables = dict(one.split("=", 1) for one in shlex.split(exports)[1:])
        with mock.patch.dict(os.environ, variables, HOST_API_URL=host):
            return [ask(one, "demo_figures.py", "figures") for one in (second, Release(ROOT))]


@pytest.mark.parametrize("source", ["snapshot", "live"])
@pytest.mark.parametrize("analysis", ANALYSES)
def test_the_figures_are_the_same(replies, analysis, source):
    then, today = (one[f"{analysis}, {source}"] for one in replies)
    assert (then["status"], today["status"]) == (200, 200)
    expected = less_corrected(then["body"])
    if analysis == "filtered report":
        # The demo plants no effect there. Within the same days, it no longer passes for one.
        retrieved = expected["findings"].pop(1)
        assert (retrieved["arm"], retrieved["verdict"]) == ("retrieved", "worse")
        expected["findings"].insert(2, retrieved | {"verdict": "unclear"})
    assert within(today["body"], expected) == expected


def test_with_a_split_that_never_changed_the_corrected_figures_stay_close(replies):
    then, today = (one["decision, snapshot"]["body"] for one in replies)
    assert today["difference"] == pytest.approx(then["difference"], abs=0.003)
    assert today["saving"]["perAnswerUsd"] == pytest.approx(
        then["saving"]["perAnswerUsd"], rel=0.01
    )
    assert today["ofCandidate"]["n"] == then["ofCandidate"]["n"]


def test_the_release_read_all_the_data(replies):
    report = replies[0]["report, snapshot"]["body"]
    assert report["snapshot"]["status"] == "ok"
    assert replies[0]["report, live"]["body"]["totals"] == report["totals"]
    assert report["coverage"]["thumbs"] > 2000
