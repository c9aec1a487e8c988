import json
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE

from scripts.write_openapi import DOCUMENT, openapi
from tests.support.project import announced_url, run, running

BIN = Path(sys.executable).parent
CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def test_the_committed_file_is_current():
    assert json.loads(DOCUMENT.read_text()) == openapi(), "Run `make openapi`."


def test_serve_gives_no_5xx_and_no_undocumented_reply(host, table, tmp_path):
    conversation = host.conversations.start("admin", "s1", "A title")
    host.conversations.add_turn(conversation, "A question", "An answer", "full")
    table.add_thumb(1, -1, user="admin", reason="wrong")
    # Most requests name a session that exists, so that they get past the ownership check.
    (tmp_path / "schemathesis.toml").write_text(
        '[dictionaries.sessions]\nvalues = ["s1"]\n'
        '[parameters]\n"path.sessionId" = { dictionary = "sessions", probability = 0.7 }\n'
    )
    with running(
        BIN / "response-feedback", "serve", "--port=0", stdout=PIPE, stderr=DEVNULL
    ) as serve:
        options = [f"--url={announced_url(serve)}", "--header=Authorization: BFF admin"]
        quick = ["--seed=2026", "--max-examples=15", "--phases=coverage,fuzzing"]
        run(BIN / "st", "run", DOCUMENT, *options, *quick, f"--checks={CHECKS}", cwd=tmp_path)
    assert len(table.rows("F#")) > 1
