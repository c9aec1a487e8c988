"""Dimensions that the deployer makes from cost-row attributes."""

import csv
import io
import os
import re
from decimal import Decimal

import pytest

from response_feedback.analysis.browse.models import ListedThumb, last_columns
from response_feedback.analysis.question import Scope
from response_feedback.answers.dimension_setting import BUILT_IN_NAMES, parse_dimensions
from response_feedback.answers.own_dimensions import folded
from response_feedback.answers.turn_facts import FACTS
from response_feedback_cli.main import build_parser
from response_feedback_cli.operations.export import ExportLine
from response_feedback_cli.operations.export_person import PersonLine
from scripts.commands import leaf_commands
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


BAD_SETTINGS = [
    ("x=citations.kind", "citations holds content"),
    ("x=attribution.tags.team", "tags holds content"),
    ("x=DISPLAYTEXT", "holds content"),
    ("x=attribution.userId", "identifies a user"),
    ("x=PK", "identifies a user"),
    ("x=a,y=a.b", "a is a map"),
    ("x=a,X=b", "X is already in use by another of your dimensions"),
    ("Model=a", "Model is already in use by a built-in dimension"),
    ("version", "Rename the dimension and keep its path, as in myVersion=version"),
    ("time_zone=a.b", "as in myTime_zone=a.b"),
    ("thumbsOnly=a", "thumbsOnly is already in use by a query parameter"),
    ("stateTable=a", "stateTable is already in use by a command's option"),
    ("toolCalls=a", "toolCalls is already in use by an export column"),
    ("x=a[0]", "must be like"),
    ("x=", "must be like"),
    (",".join(f"d{n}" for n in range(9)), "at most 8"),
]


def test_a_bad_setting_stops_the_start(host, command):
    for setting, cause in BAD_SETTINGS:
        os.environ["FEEDBACK_DIMENSIONS"] = setting
        with pytest.raises(ValueError, match=cause):
            Client()
        done = command("report")
        assert (done.code, "FEEDBACK_DIMENSIONS: " in done.err, cause in done.err) == (
            1,
            True,
            True,
        )


def parameters_of(question):
    yield from question.parameters()
    for kind in question.__subclasses__():
        yield from parameters_of(kind)


def options_beside_a_filter():
    """The flags, and the names that argparse keeps them under, of each command that filters."""
    os.environ["FEEDBACK_DIMENSIONS"] = "mine"
    for _, parser in leaf_commands(build_parser()):
        flags = [flag for action in parser._actions for flag in action.option_strings]
        if "--mine" in flags:
            yield from (flag for flag in flags if flag not in ("--mine", "-h"))
            yield from (name for name in parser._defaults if name.isidentifier())
    del os.environ["FEEDBACK_DIMENSIONS"]


def test_the_refused_names_are_the_real_parameters_flags_columns_and_keys_of_arms(host, table):
    table.add_rated("a", up=1, appVersion="1")
    real = {
        *Client().fleet(splitAt=f"{ago(days=1):%F}").json["arms"],
        *options_beside_a_filter(),
        *parameters_of(Scope),
        *(name for line in (ExportLine, PersonLine, ListedThumb) for name in line.model_fields),
        *last_columns([]),
        *(fact.name for fact in FACTS),
    }
    refused = {folded(name) for names in BUILT_IN_NAMES.values() for name in names}
    assert refused == set(map(folded, real))


def test_the_name_that_a_refusal_suggests_works_on_thumbs_stamped_under_the_old_one(host, table):
    table.add_rated("a", up=1, release="7")
    os.environ["FEEDBACK_DIMENSIONS"] = "before=release"
    assert run_stamper() == 1
    table.remove(*table.rows("C#"))
    with pytest.raises(ValueError, match="already in use") as refusal:
        parse_dimensions("version=release")

    suggested = str(refusal.value).split()[-1]

    assert sizes(Client(FEEDBACK_DIMENSIONS=suggested).fleet().json, "myVersion") == {"7": 1}
