"""The commands call a thing what the console does."""

import re

from response_feedback_cli.guardrail_text import STATUSES
from response_feedback_cli.report_phrases import VERDICTS
from tests.support.project import ROOT


def console_labels(kind):
    source = (ROOT / "web/src/measures.js").read_text()
    return dict(re.findall(rf'"{kind}\.(\w+)": "(.+)",', source))


def test_a_guardrails_status_has_one_name():
    assert console_labels("guarded") == STATUSES


def test_a_verdict_has_one_name():
    assert console_labels("verdict") == {code: name.lower() for code, name in VERDICTS.items()}
