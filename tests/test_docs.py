"""The docs say what the code does."""

import os
import re
import shlex
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest

from scripts import write_reference
from tests.support.project import ROOT, run, running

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


@pytest.mark.slow
def test_the_demo_prints_what_the_guide_and_the_tutorial_show():
    demo = BIN / "response-feedback", "demo", "--port=0"
    with running(*demo, stdout=PIPE, stderr=DEVNULL) as started:
        site = re.search(r"127\.0\.0\.1:\d+", started.stdout.readline())[0]
        export = next(line for line in started.stdout if line.startswith("export "))
        shell = {
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        shell |= dict(pair.split("=", 1) for pair in shlex.split(export)[1:])
        steps = []
        for page in ("guides/decide-by-a-score.md", "tutorial.md"):
            text = (ROOT / "docs" / page).read_text().replace("127.0.0.1:8000", site)
            found = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", text, re.MULTILINE)
            assert any("is kept" in shown for _, shown in found)
            steps += found

        for command, shown in steps:
            if command.startswith("unset "):
                del shell[command.removeprefix("unset ")]
                continue
            done = run(*shlex.split(command), env=shell, check=False)
            assert done.returncode == (4 if "is undecided" in shown else 0), done.stderr
            printed = done.stdout
            parts = (re.escape(part.strip()) for part in " ".join(shown.split()).split("…"))
            assert re.fullmatch(".*".join(parts), " ".join(printed.split())), printed
