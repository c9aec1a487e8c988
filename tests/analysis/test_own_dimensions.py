"""Dimensions that the deployer makes from cost-row attributes."""

import csv
import io
import os
import re
from argparse import ArgumentParser
from decimal import Decimal
from importlib import import_module

import pytest

from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import DIMENSIONS
from response_feedback.answers.own_dimensions import parse_dimensions
from response_feedback_cli.operations.export import ExportLine
from tests.api.test_content_free import CONTENT
from tests.support.client import Client
from tests.support.reports import arms
from tests.support.rows import ago
from tests.support.stamper import run_stamper

SETTING = "variant=experiment.variant,build=build"


@pytest.fixture
def api(host):
    os.environ.update(FEEDBACK_DIMENSIONS=SETTING, FEEDBACK_ARM_MINIMUM_N="2")
    return Client()


def sizes(report, dimension):
    return {key: arm["n"] for key, arm in arms(report, dimension).items()}


def test_an_attribute_becomes_a_dimension_a_filter_a_flag_and_a_column(api, table, command):
    table.add_rated("a", up=3, experiment={"variant": "control"}, build="b-1")
    table.add_rated("b", down=4, experiment={"variant": "new"}, build="b-1")

    report = api.fleet().json

    assert sizes(report, "variant") == {"new": 4, "control": 3}
    (finding,) = report["findings"]
    assert (finding["arm"], finding["reference"], finding["within"]) == ("new", "control", [])
    only = api.fleet(Variant=" NEW").json
    assert (only["totals"]["thumbs"], only["filters"]["variant"]) == (4, "NEW")
    assert command("report", "--variant=new", "--json").json()["totals"] == only["totals"]
    lines = list(csv.DictReader(io.StringIO(command("export", "--variant=new").out)))
    assert [list(line.items())[24:26] for line in lines] == [
        [("variant", "new"), ("build", "b-1")]
    ] * 4
    assert (
        api.decision(dimension="variant", control="control", candidate="new").json["ofCandidate"][
            "n"
        ]
        == 4
    )


def test_only_a_short_code_is_tracked_or_stamped(api, table, wire):
    kept = ["a.B_c:d-1", "x" * 64, 42, True]
    refused = ["two words", "x" * 65, "", "é", "a\n", "a=b", Decimal("1.5"), ["a"], {"a": "b"}]
    for number, build in enumerate(kept + refused):
        table.add_rated(str(number), up=1, build=build, experiment={"note": "PRIVATE"})
    before = api.fleet().json

    run_stamper()

    after = api.fleet().json
    assert sizes(after, "build") == dict.fromkeys(["a.B_c:d-1", "x" * 64, "42", "true"], 1)
    assert (before["arms"], after["untracked"]["build"]) == (after["arms"], len(refused))
    assert not re.search("two words|PRIVATE", str(table.rows("F#")))
    asked = [call.parameters.get("ProjectionExpression", "").split(",") for call in wire.calls]
    assert any("#experiment.#variant" in paths for paths in asked)
    assert not any("#experiment" in paths for paths in asked)


def test_a_dimension_keeps_a_name_that_a_new_fact_now_has(host, table, command):
    table.add_rated("a", up=1, mine="many", toolCalls={"search": {"calls": 2}})
    os.environ["FEEDBACK_DIMENSIONS"] = "toolCalls=mine"
    header, line = command("export").out.splitlines()
    assert header.split(",").count("toolCalls") == 1
    assert line.split(",")[header.split(",").index("toolCalls")] == "many"
    assert Client().answers().json["thumbs"][0]["toolCalls"] == "many"


def test_a_flag_on_one_call_marks_the_whole_turn(api, table):
    table.add_turn(1, 0.1, 0.2, each=[{"build": "first"}, {}])
    table.add_thumb(3)
    assert sizes(api.fleet().json, "build") == {"first": 1}


def test_a_dimension_added_later_covers_thumbs_that_were_already_stamped(host, table, command):
    table.add_rated("a", up=1, build="7", at=ago(hours=30))
    assert run_stamper() == 1
    os.environ["FEEDBACK_DIMENSIONS"] = "build"
    assert sizes(Client().fleet().json, "build") == {"7": 1}
    assert (run_stamper(), run_stamper()) == (1, 0)

    del os.environ["FEEDBACK_DIMENSIONS"]
    assert command("backfill", "--apply", "--json").json()["stamped"] == 0
    table.remove(*table.rows("C#"))
    assert sizes(Client(FEEDBACK_DIMENSIONS="renamed=build").fleet().json, "renamed") == {"7": 1}
    assert sizes(Client(FEEDBACK_DIMENSIONS="build=other").fleet().json, "build") == {}


def test_a_path_inside_one_that_is_already_read_is_not_asked_for_twice(host, table, wire):
    table.add_rated("a", up=1, cost={"total": 1, "tier": "batch"})
    assert sizes(Client(FEEDBACK_DIMENSIONS="tier=cost.tier").fleet().json, "tier") == {"batch": 1}
    assert "#cost.#tier" not in str([call.parameters for call in wire.calls])


def test_it_is_read_as_people_type_it():
    typed = " variant = experiment.variant ;\n build, "
    assert parse_dimensions(typed) == parse_dimensions(SETTING)


@pytest.mark.parametrize("attribute", sorted(CONTENT))
def test_content_is_refused(attribute):
    with pytest.raises(ValueError, match=r"holds content|is a map"):
        parse_dimensions(f"x={attribute}")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("x=citations.kind", "citations holds content"),
        ("x=attribution.tags.team", "tags holds content"),
        ("x=DISPLAYTEXT", "holds content"),
        ("x=attribution.userId", "identifies a user"),
        ("x=PK", "identifies a user"),
        ("x=a,y=a.b", "a is a map"),
        ("x=a,X=b", "already in use"),
        ("Model=a", "already in use"),
        ("x=a[0]", "must be like"),
        ("x=", "must be like"),
        (",".join(f"d{n}" for n in range(9)), "at most 8"),
    ],
)
def test_a_bad_setting_stops_the_start(host, command, setting, cause):
    os.environ["FEEDBACK_DIMENSIONS"] = setting
    with pytest.raises(ValueError, match=cause):
        Client()
    done = command("report")
    assert (done.code, "FEEDBACK_DIMENSIONS: " in done.err, cause in done.err) == (1, True, True)


def test_a_name_is_either_refused_or_wins_over_a_parameter_a_flag_or_a_column():
    names = {*DIMENSIONS, *DecisionQuestion.names(), *ExportLine.model_fields}
    for command in ("report", "decide", "export"):
        parser = ArgumentParser()
        import_module(f"response_feedback_cli.commands.{command}").configure(parser)
        names |= {action.dest for action in parser._actions}
    newer = {"timeZone", "guardMargin", "guard_margin", "slowAfterMs", "slow_after_ms"}
    for name in names - newer:  # The next test covers those.
        with pytest.raises(ValueError, match="already in use"):
            parse_dimensions(f"{name}=attribute")


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("timeZone", "--time-zone"),
        ("timezone", "--timezone"),
        ("ownFilters", "--own-filters"),
        ("guardMargin", "--guard-margin"),
        ("slowAfterMs", "--slow-after-ms"),
    ],
)
def test_an_own_dimension_keeps_its_name_when_a_field_is_added(host, table, command, name, flag):
    os.environ.update(FEEDBACK_DIMENSIONS=f"{name}=region", FEEDBACK_TIME_ZONE="America/Boise")
    table.add_rated("a", up=2, region="UTC")
    table.add_rated("b", up=1, region="eu")

    report = Client().fleet(**{name: "UTC"}).json

    assert (sizes(report, name), report["filters"][name]) == ({"UTC": 2}, "UTC")
    assert report["window"]["timezone"] == "America/Boise"
    assert command("report", flag, "eu", "--json").json()["totals"]["thumbs"] == 1
