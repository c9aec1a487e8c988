"""A split is answered first, and a sample can be had as a file."""

import csv
import io
import json

import pytest

from tests.support.rows import ago


@pytest.fixture
def two_weeks(table):
    table.add_rated("old", up=3, down=3, at=ago(days=9), modelInfo={"modelId": "=large"})
    table.add_rated("new", up=3, down=3, at=ago(days=2), modelInfo={"modelId": "small"})


def test_the_splits_finding_comes_first_even_with_no_verdict(api, two_weeks):
    report = api.fleet(splitAt=f"{ago(days=5):%F}").json
    assert [one["dimension"] for one in report["findings"]] == ["period", "model"]
    assert report["notes"] == []


@pytest.mark.parametrize(
    ("days_ago", "cause"),
    [(45, "is outside this window"), (-3, "is outside this window"), (20, "at most one side")],
)
def test_a_split_that_compares_nothing_is_named(api, two_weeks, days_ago, cause):
    day = f"{ago(days=days_ago):%F}"
    (note,) = api.fleet(splitAt=day).json["notes"]
    assert note.startswith(f"The split, {day} 00:00,")
    assert cause in note


def as_file(api, kind, user="admin", **query):
    path = "/admin/feedback/thumbs"
    return api.call("GET", path, user=user, headers={"accept": kind}, query_string=query)


def test_a_samples_files_hold_what_its_page_does_and_no_formula(api, two_weeks):
    listed = api.answers(sample=12).json["thumbs"]
    lines = as_file(api, "application/jsonl", sample=12).text.splitlines()
    rows = list(csv.DictReader(io.StringIO(as_file(api, "text/csv", sample=12).text[1:])))

    assert list(map(json.loads, lines)) == listed
    assert [list(row) for row in rows] == [list(one) for one in listed]
    assert {row["model"] for row in rows} == {"'=large", "small"}


@pytest.mark.parametrize("query", [{}, {"sample": 12, "limit": 5}])
def test_a_file_is_never_one_page_of_more(api, two_weeks, query):
    reply = as_file(api, "text/csv", **query)
    assert (reply.status_code, reply.json["detail"][:7]) == (422, "sample:")


def test_only_an_admin_gets_a_file(api, two_weeks):
    assert as_file(api, "text/csv", user="user-1", sample=12).status_code == 403
