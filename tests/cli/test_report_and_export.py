import csv
import json
import re

import pytest

from tests.support.project import ROOT
from tests.support.rows import ago
from tests.support.wire import ALWAYS, denied

LABEL = "modèle, «小»"


@pytest.fixture
def rated(table):
    table.add_cost(1, "full", cost=0.25, modelInfo={"modelId": LABEL}, displayText="PRIVATE")
    table.add_cost(3, "none", modelInfo={"modelId": "[/bold]\x1b[2J"}, appVersion="=1+1")
    table.add_thumb(1, 1, at=ago(hours=1))
    table.add_thumb(3, -1, at=ago(hours=2), reason="wrong")
    table.add_thumb(5, 1, at=ago(hours=3), user="user-2", session="-s2")


def test_the_json_report_is_the_routes_and_only_reads(command, api, rated, wire, clock):
    clock.move_to(ago(), tick=False)
    today = str(ago(days=0).date())
    report = command("report", "--json", "--to", today, "--turn-class", "Full").json()
    assert report == api.fleet(to=today, turnClass="full").json
    assert report["totals"]["thumbs"] == 1
    assert set(wire.operations()) == {"Query"}


def test_the_terminal_report_shows_labels_as_text(command, rated):
    out = command("report", "--verbose").out
    for expected in (LABEL, "[/bold]?[2J", "n below 20", "agent: not tracked", "association"):
        assert expected in out


def test_the_html_report_is_one_file(command, rated, tmp_path):
    assert command("report", "--html", tmp_path / "report.html").code == 0
    (page,) = tmp_path.iterdir()
    assert "feedback-report" in page.read_text()


def test_csv_survives_a_spreadsheet(command, rated, tmp_path):
    command("export", "--format", "CSV", "--output", tmp_path / "thumbs.csv")

    raw = (tmp_path / "thumbs.csv").read_bytes()
    lines = list(csv.DictReader(raw.decode("utf-8-sig").splitlines()))
    assert raw.startswith(b"\xef\xbb\xbf")
    assert [(line["value"], line["costUsd"], line["rater"]) for line in lines] == [
        ("1", "0.25", "1"),
        ("-1", "", "1"),
        ("1", "", "2"),
    ]
    assert (lines[0]["model"], lines[1]["appVersion"], lines[2]["sessionId"]) == (
        LABEL,
        "'=1+1",
        "'-s2",
    )


def test_jsonl_is_exact_and_content_free(command, rated):
    result = command("export", "--format=jsonl")
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert [(line["appVersion"], line["joined"]) for line in lines] == [
        (None, True),
        ("=1+1", True),
        (None, False),
    ]
    assert "PRIVATE" not in result.out
    assert "user-1" not in result.out
    assert "thumbs read: 3" in result.err


def test_a_failed_export_leaves_the_earlier_file(command, rated, wire, tmp_path):
    target = tmp_path / "thumbs.csv"
    target.write_text("earlier")
    wire.inject(denied, "Query", "C#", times=ALWAYS)
    assert command("export", "--output", target).code == 1
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(target, "earlier")]


@pytest.mark.parametrize(
    ("arguments", "start"),
    [(["x.JSONL"], '{"ratedAt"'), (["x.jsonl", "--format=csv"], "ratedAt"), (["x"], "ratedAt")],
)
def test_the_files_name_picks_the_format_unless_one_is_given(
    command, rated, tmp_path, arguments, start
):
    name, *flags = arguments
    command("export", "--output", tmp_path / name, *flags)
    assert (tmp_path / name).read_text(encoding="utf-8-sig").startswith(start)


def test_export_says_which_days_it_kept_to(command, rated):
    said = command("export").err
    assert f"30 days, from {ago(days=30).date()}" in said
    assert "--days" in said
    assert "--days" not in command("export", "--days=90").err


def test_skipped_rows_and_unread_sessions_are_told_in_plain_words(command, table, rated, wire):
    table.add_thumb(7, value="broken")
    table.add_thumb(8, -1, updatedAt="broken")
    wire.inject(denied, "Query", "C#", times=ALWAYS)

    result = command("report")

    assert "Skipped rows that could not be decoded: 2." in result.err
    assert "AccessDenied" in result.err
    assert "{" not in result.err
    assert "The costs of 3 thumbs could not be read" in result.out


def test_the_text_and_the_markdown_lead_with_findings_and_keep_names_as_text(table, command):
    name = "[a](https://evil.example) `<!here>`\n# b"
    table.add_rated("a", up=30, cost=0.05, modelInfo={"modelId": "dear"})
    table.add_rated("b", down=25, cost=0.01, modelInfo={"modelId": name})

    text, markdown = command("report").out, command("report", "--markdown").out

    assert text.index("Down rate") < text.index("- Worse: Model")
    assert (
        "\n- **Worse.** Model `[a](https://evil.example) '<!here>'?# b` against `dear`. "
        "100% of 25 thumbs were down, against 0% of 30. Fix it, or go back to `dear`. "
        "Going back would cost $0.0400 a rated answer.\n"
    ) in markdown
    assert "55 thumbs: 30 up, 25 down." in markdown
    note = command("report", "--markdown", "--model=x").out
    assert r"\[a\](https\://evil.example) \`\<\!here\>\`?\# b, dear." in note
    assert "give --markdown a file name" in command("report", "--json", "--markdown").err


def test_the_docs_list_the_exports_columns_in_order(rated, command):
    listed = (ROOT / "docs/reference/facts.md").read_text().split("The export's columns")[1]
    header = command("export").out.removeprefix("\N{BYTE ORDER MARK}").splitlines()[0]
    assert re.findall(r"`(\w+)`", listed) == header.split(",")


@pytest.mark.parametrize("asked", ["report --html", "report --markdown", "export --output"])
def test_a_missing_folder_is_named(rated, command, tmp_path, asked):
    failed = command(*asked.split(), str(tmp_path / "missing" / "r"))
    assert f"The folder {tmp_path / 'missing'} does not exist" in failed.err
    assert "is a folder" in command(*asked.split(), str(tmp_path)).err
