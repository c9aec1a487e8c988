"""What lets a page or a terminal show the report truthfully."""

import re

from tests.support.answers import rated, report_on


def test_weeks_stand_in_when_days_have_too_few_thumbs():
    sparse = [one for days_ago in range(14) for one in rated(5, 0.2, days_ago=days_ago)]
    weeks = report_on(sparse, days="14").weekly
    assert [(str(w.first_day), str(w.last_day), w.n, w.down_rate) for w in weeks] == [
        ("2026-06-16", "2026-06-21", 25, 0.2),
        ("2026-06-22", "2026-06-28", 35, 0.2),
        ("2026-06-29", "2026-06-30", 10, None),
    ]
    assert report_on(rated(20, 0.2)).weekly is None


def test_a_filtered_report_still_offers_every_model():
    answers = rated(3, 0, model="us.acme.a") + rated(3, 0, model="b")
    assert report_on(answers, model="b").known_arms["model"] == ["acme.a", "b"]


def test_a_baseline_can_have_commas_in_its_name():
    answers = rated(9, 0, agent="Smith", model="m") + rated(3, 0, agent="Smith, Jo,Co", model="n")
    for typed in ("agent:Smith, Jo,Co,model:n", "n, smith, jo,co"):
        references = report_on(answers, baseline=typed).references
        assert (references["agent"], references["model"]) == ("Smith, Jo,Co", "n")


def test_the_command_states_its_true_window_and_why_it_is_empty(command, table):
    table.add_thumb()
    assert re.match(r"\S+ (\d\d:\d\d) to \S+ \1 \(UTC\)", command("report", "--days=7").out)
    future = command("report", "--from=2199-01-01", "--to=2199-01-02").out
    filtered = command("report", "--model=x").out
    assert "both included" in future
    assert "in the future" in future
    assert "The filters leave out all 1" in filtered
    assert "backfill" not in future + filtered
