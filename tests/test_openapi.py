import json
import sys
from pathlib import Path

from response_feedback_cli.local.server import serving
from scripts.write_openapi import DOCUMENT, openapi
from tests.support.project import run

BIN = Path(sys.executable).parent
CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)
SIGNED = "^/(answers|scores|rollouts)"
QUICK = ["--seed=2026", "--max-examples=5", "--phases=coverage,fuzzing", f"--checks={CHECKS}"]


def test_the_committed_file_is_current():
    assert json.loads(DOCUMENT.read_text()) == openapi(), "Run `make openapi`."


def test_the_api_gives_no_5xx_and_no_undocumented_reply(api, host, table, tmp_path):
    conversation = host.conversations.start("admin", "s1", "A title")
    host.conversations.add_turn(conversation, "A question", "An answer", "full")
    table.add_thumb(1, -1, user="admin", reason="wrong")
    # Most requests name a session that exists and a numbered message, so that they reach a write.
    (tmp_path / "schemathesis.toml").write_text(
        '[dictionaries.sessions]\nvalues = ["s1"]\n'
        "[dictionaries.messages]\nvalues = [3, 5]\n"
        '[parameters]\n"path.sessionId" = { dictionary = "sessions", probability = 0.7 }\n'
        '"path.messageId" = { dictionary = "messages", probability = 0.7 }\n'
    )
    with serving(api.app) as url:
        options = [f"--url={url}", "--header=Authorization: BFF admin"]
        options += [f"--exclude-path-regex={SIGNED}"]
        run(BIN / "st", "run", DOCUMENT, *options, *QUICK, cwd=tmp_path)
    assert len(table.rows("F#")) > 1


def test_nor_do_the_signed_routes(token_api, table, tmp_path):
    with serving(token_api.app) as url:
        options = [f"--url={url}", f"--include-path-regex={SIGNED}"]
        run(BIN / "st", "run", DOCUMENT, *options, *QUICK, cwd=tmp_path)
    assert table.rows("C#")
