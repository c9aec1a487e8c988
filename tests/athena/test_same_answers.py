"""Each command gives the same answer on Trino as on DuckDB. Run with `make test-athena`."""

import pytest

from response_feedback.analysis.question import Asked
from tests.athena.history import MIDNIGHT, MODELS, QUOTED, RECORDED, SCORE
from tests.support.rows import ago

WINDOW = [f"--from={ago(days=12):%F}", f"--to={ago(days=-1):%F}"]
ROLLOUT = ["--dimension=model", "--control=Straße", f"--candidate={QUOTED}"]
OWN_ROLLOUT = ["--dimension=variant", "--control=a", "--candidate=b"]
SPLIT = f"--split-at={MIDNIGHT:%FT%T}Z"

REPORTS = {
    "everything": [],
    "ending at a midnight": [f"--to={ago(days=5):%F}"],
    "empty window": [f"--from={ago(days=90):%F}", f"--to={ago(days=80):%F}"],
    "folded letters": ["--model=STRASSE"],
    "quotes": [f"--model={QUOTED}", "--agent=o'brien, ltd"],
    "merged model ids": ["--model=acme.large-v1:0", "--turn-class=full", "--app-version=2.0"],
    "no match": ["--agent=nobody"],
    "own dimensions": ["--variant=a", "--build=1"],
    "split": [SPLIT, f"--baseline={MODELS[0]}"],
    "time zone": ["--time-zone=America/Boise"],
    "time zone off the hour": ["--time-zone=Asia/Kathmandu", SPLIT],
    "workgroup with a location": ["--workgroup=own"],
    "workgroup with managed results": ["--workgroup=managed"],
}
DECISIONS = {
    "models": ROLLOUT,
    "share": [*ROLLOUT, "--share=50%"],
    "own dimension": [*OWN_ROLLOUT, "--share=10%", "--model=STRASSE"],
    "split": ["--dimension=period", "--control=before", "--candidate=after", SPLIT],
    "time zone": [*OWN_ROLLOUT, "--time-zone=Pacific/Auckland"],
    "guardrails": [*OWN_ROLLOUT, "--slow-after-ms=2000", "--time-zone=Asia/Kathmandu"],
}


@pytest.fixture
def on_both(swept, command, clock):
    clock.move_to(ago(), tick=False)  # A reply says up to which moment it has read.

    def run(name, options, window=WINDOW):
        answers = []
        for engine in ("athena", "duckdb"):
            done = command(name, *swept, *window, *options, "--json", f"--engine={engine}")
            assert done.out, done.err
            answers.append(done.json())
            # Otherwise the command has fallen back to the table, and proves nothing.
            assert answers[-1]["completeness"]["answers"]["unread"] is None
        return answers

    return run


@pytest.mark.parametrize("case", REPORTS)
def test_a_report_is_the_same(on_both, case):
    on_athena, on_duckdb = on_both("report", REPORTS[case])
    assert on_athena == on_duckdb
    assert bool(on_athena["totals"]["thumbs"]) == (case not in ("empty window", "no match"))


@pytest.mark.parametrize("case", DECISIONS)
def test_a_decision_is_the_same(on_both, case):
    on_athena, on_duckdb = on_both("decide", DECISIONS[case])
    assert on_athena == on_duckdb
    assert on_athena["ofControl"]["n"]
    if case == "guardrails":
        compared = {one["measure"] for one in on_athena["guardrails"] if one["difference"]}
        assert compared >= {"failed", "toolErrors", "slow"}
        assert on_athena["durations"]["candidate"]["n"]


def test_scores_are_the_same_whether_they_were_swept_or_came_later(on_both):
    on_athena, on_duckdb = on_both("report", [])
    assert on_athena == on_duckdb
    (score,) = on_athena["scores"]
    assert (score["measure"], score["mean"]["n"]) == (f"score:{SCORE}", 56)
    assert score["agreement"]["n"]


def test_the_watch_is_the_same(on_both):
    on_athena, on_duckdb = on_both("watch", [], window=[])
    assert on_athena == on_duckdb
    assert any(one["recentAnswers"] for one in on_athena["guardrails"])


def test_a_recorded_answer_that_is_also_in_a_segment_counts_once(on_both):
    on_athena, on_duckdb = on_both("report", [f"--model={RECORDED}"])
    assert on_athena == on_duckdb
    traffic = on_athena["traffic"]
    assert (traffic["answers"], traffic["ratedShare"]["value"]) == (2, 1)


def test_a_sample_of_users_leaves_the_totals_exact(on_both, monkeypatch):
    """The engines draw different users, so only the totals can be compared."""
    monkeypatch.setattr(Asked, "sample_size", 30)
    monkeypatch.setattr("response_feedback.analysis.load.answers.LEAST_USERS_SAMPLED", 1)
    totals = []
    for report in on_both("report", []):
        assert report["completeness"]["sampledShare"] is not None
        totals.append([report["traffic"][name] for name in ("answers", "totalUsd")])
    assert totals[0] == totals[1]
