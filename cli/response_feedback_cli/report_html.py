"""The fleet report as one HTML file that needs no network."""

import json

from response_feedback.pages.page import page
from response_feedback.pages.scripts import bundle

_BODY = """\
<main>
  <h1>Feedback report</h1>
  <noscript>This report needs JavaScript.</noscript>
</main>
<script type="application/json" id="report">{report}</script>"""
_SHOW = """
const element = document.createElement("feedback-report");
element.report = JSON.parse(document.getElementById("report").textContent);
document.querySelector("main").append(element);
"""


def standalone_page(report_json: str) -> str:
    # With no "<", a label cannot end the script element. As ASCII, it survives any encoding.
    report = json.dumps(json.loads(report_json)).replace("<", r"\u003c")
    return page("Feedback report", _BODY.format(report=report), bundle() + _SHOW).html
