"""The fleet report as one HTML file that needs no network."""

import json
from datetime import UTC, datetime

from response_feedback.pages.page import page
from response_feedback.pages.scripts import bundle

_BODY = """\
<main>
  <h1>Feedback report</h1>
  <p>Saved on {now:%Y-%m-%d at %H:%M} UTC. It shows how things stood then.</p>
  <noscript>This report needs JavaScript.</noscript>
</main>
<script type="application/json" id="report">{report}</script>
<script type="application/json" id="events">{events}</script>"""
_SHOW = """
const element = document.createElement("feedback-report");
element.events = JSON.parse(document.getElementById("events").textContent);
element.report = JSON.parse(document.getElementById("report").textContent);
document.querySelector("main").append(element);
"""


def standalone_page(report_json: str, events_json: str) -> str:
    body = _BODY.format(
        now=datetime.now(UTC), report=_embedded(report_json), events=_embedded(events_json)
    )
    return page("Feedback report", body, bundle() + _SHOW).html


def _embedded(data_json: str) -> str:
    # With no "<", a name cannot end the script element. As ASCII, it survives any encoding.
    return json.dumps(json.loads(data_json)).replace("<", r"\u003c")
