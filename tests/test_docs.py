"""The docs say what the code does."""

import json
import os
import re
import shlex
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import DEVNULL
from types import SimpleNamespace

import pytest
import urllib3

from response_feedback_cli.main import build_parser
from scripts import write_reference
from tests.support.project import ROOT, run, running, wait_until

BIN = Path(sys.executable).parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_generated_reference_is_current():
    pages = write_reference.pages()
    committed = {name: (write_reference.FOLDER / name).read_text() for name in pages}
    assert committed == pages, "Run `make reference`."


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"


def test_every_page_that_the_source_names_exists():
    named = run("git", "grep", "-ohE", r"docs/[a-z/-]+\.md", "--", ":!*.md").stdout.split()
    assert named
    assert {page for page in named if not (ROOT / page).exists()} == set()


def test_every_picture_is_on_a_page():
    shown = {name for page in PAGES for name in re.findall(r"images/(.+?)\)", page.read_text())}
    assert shown == {picture.name for picture in (ROOT / "docs/images").iterdir()}


def test_the_guides_speak_of_the_host_only_on_its_own_page():
    guides = [ROOT / "README.md", ROOT / "docs/tutorial.md", *(ROOT / "docs/guides").iterdir()]
    naming = [page.name for page in guides if "the host" in page.read_text().lower()]
    assert naming == ["beside-the-host.md"]


def test_the_guide_to_frameworks_quotes_each_example_as_it_is():
    guide = (ROOT / "docs/guides/frameworks.md").read_text()
    link = r"\(\.\./\.\./(examples/.+?)\)"
    files = [*ROOT.glob("examples/frameworks/*.py"), ROOT / "examples/typescript/route.ts"]
    assert {ROOT / path for path in re.findall(link, guide)} == set(files)

    blocks = re.findall(rf"{link}.*\n\n```\w+\n((?s:.*?))```", guide)
    assert len(blocks) == guide.count("```") / 2
    rows = re.findall(rf"^\| .*{link} \|.*\|(.*)\|$", guide, re.MULTILINE)
    calls = [(path, call) for path, cell in rows for call in re.findall(r"`(.+?)`", cell)]
    assert calls
    for path, quoted in blocks + calls:
        assert " ".join(quoted.split()) in " ".join((ROOT / path).read_text().split()), path


def test_every_command_in_a_guide_is_one_that_the_parser_takes(monkeypatch):
    monkeypatch.setenv("FEEDBACK_TABLE", "chat")
    monkeypatch.setenv("FEEDBACK_STATE_TABLE", "chat-state")
    guides = [ROOT / "README.md", *(ROOT / "docs/guides").iterdir()]
    text = "\n".join(page.read_text() for page in guides)
    commands = re.findall(r"(?:^|`|=\w+ )response-feedback ([^`#\n]+)", text, re.MULTILINE)
    assert len(commands) > 20
    parser = build_parser()
    for command in commands:
        assert parser.parse_args(shlex.split(command)).run, command


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The suite's only whole demo. `shell` has the variables of a shell that points at it."""
    printed = tmp_path_factory.mktemp("demo") / "printed"
    start = BIN / "response-feedback", "demo", "--port=0"
    with printed.open("w") as out, running(*start, stdout=out, stderr=DEVNULL) as one:
        wait_until(lambda: one.poll() is not None or "\nexport " in printed.read_text(), 600)
        assert one.poll() is None, "The demo stopped."
        welcome = printed.read_text()
        exported = shlex.split(re.search(r"^export (.*)", welcome, re.MULTILINE)[1])
        shell = {
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        yield SimpleNamespace(
            site=re.search(r"127\.0\.0\.1:\d+", welcome)[0],
            shell=shell | dict(pair.split("=", 1) for pair in exported),
            printed=printed,
        )


def test_the_demo_shows_what_the_topic_was_told(demo):
    told = re.findall(r"^# The topic was told: (cheap.*)", demo.printed.read_text(), re.MULTILINE)
    assert told == ["cheaper-model was kept", "cheapest-model was rolled back"]


def test_the_real_step_and_watch_find_out_the_demos_story(demo):
    def read(path):
        url = f"http://{demo.site}/try/api/admin/feedback/{path}"
        return urllib3.request("GET", url, timeout=120).json()

    # The route would leave the savings out if a busy machine took too long to count them.
    listing = run("response-feedback", "rollout", "list", "--json", env=demo.shell)
    listed = json.loads(listing.stdout)["rollouts"]
    rollouts = {one["name"]: one for one in listed if one["name"] != "small-model"}
    assert {name: one["state"] for name, one in rollouts.items()} == {
        "cheaper-model": "kept",
        "cheapest-model": "rolledBack",
        "judged-model": "kept",
        "judged-prompt": "undecided",
        "newer-model": "running",
    }
    assert {one["terms"]["marginPoints"] for one in rollouts.values()} == {5}
    assert min(rollouts[name]["saved"]["usd"] for name in ("cheaper-model", "judged-model")) > 1000
    running_now = rollouts["newer-model"]
    assert {need["met"] for need in running_now["checklist"]} == {True, False}
    assert (running_now["tone"], running_now["daysToGo"] > 0) == ("waiting", True)
    assert [(one["state"], one["cause"]["arm"]) for one in read("incidents")["incidents"]] == [
        ("open", "2.6.0"),
        ("recovered", None),
    ]
    findings, traffic = map(read("fleet").get, ("findings", "traffic"))
    verdicts = {one["arm"]: one["verdict"] for one in findings}
    assert (verdicts["synthetic-small"], verdicts["2.5.0"]) == ("noWorse", "unclear")
    assert 0 < traffic["retryRate"]["value"] < traffic["ratedShare"]["value"] < 1
    assert traffic["costUsd"] < traffic["totalUsd"]
    worse = {one["arm"] for one in findings if one["verdict"] == "worse"}
    assert worse == {"synthetic-tiny", "digestOnly", "2.6.0"}
    began = f"{datetime.now(UTC) - timedelta(days=28):%Y-%m-%d}"
    sides = "dimension=variant&control=control&candidate=small"
    assert read(f"decision?{sides}&from={began}")["decision"] == "keep"


@pytest.mark.parametrize("page", ["guides/decide-by-a-score.md", "tutorial.md"])
def test_the_demo_prints_what_the_page_shows(demo, page):
    text = (ROOT / "docs" / page).read_text().replace("127.0.0.1:8000", demo.site)
    steps = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", text, re.MULTILINE)
    assert any("was kept" in shown for _, shown in steps)

    for command, shown in steps:
        done = run(*shlex.split(command), env=demo.shell, check=False)
        assert done.returncode == (4 if "ended undecided" in shown else 0), done.stderr
        parts = (re.escape(part.strip()) for part in " ".join(shown.split()).split("…"))
        assert re.fullmatch(".*".join(parts), " ".join(done.stdout.split())), done.stdout
