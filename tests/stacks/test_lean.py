"""Lean monitoring keeps the alarms that matter, and pays for nothing else."""

import json

import pytest

from response_feedback.observability import LEAN_METRICS, NAMESPACE, Metric, count
from stacks.settings import BadSetting
from tests.stacks.conftest import TOPIC


def test_it_has_six_alarms_and_no_dashboard(lean):
    assert set(lean.alarms()) == {
        *("ServerErrors", "QualityDropped", "RolloutFailed"),
        *("WatchStopped", "RolloutStepStopped", "SnapshotStale"),
    }
    assert not lean.of_type("CloudWatch::Dashboard")
    assert "DashboardName" not in lean.json["Outputs"]


@pytest.mark.parametrize("name", ["WatchStopped", "RolloutStepStopped"])
def test_a_schedule_that_only_fails_counts_as_silent(lean, name):
    alarm = lean.alarms()[name]
    assert alarm["Metrics"][0]["Expression"] == "runs - errors"
    assert (alarm["ComparisonOperator"], alarm["Threshold"]) == ("LessThanThreshold", 1)
    assert (alarm["TreatMissingData"], alarm["AlarmActions"]) == ("breaching", [TOPIC])


def test_every_function_writes_just_the_metrics_that_an_alarm_reads(lean, monkeypatch, capsys):
    assert lean.variable("FEEDBACK_MONITORING") == dict.fromkeys(lean.functions(), "lean")
    monkeypatch.setenv("FEEDBACK_MONITORING", "lean")
    monkeypatch.delenv("POWERTOOLS_METRICS_DISABLED", raising=False)

    for metric in Metric:
        count(metric)

    lines = map(json.loads, capsys.readouterr().out.splitlines())
    written = {line["_aws"]["CloudWatchMetrics"][0]["Metrics"][0]["Name"] for line in lines}
    read = {
        one["MetricName"] for one in lean.alarms().values() if one.get("Namespace") == NAMESPACE
    }
    assert written == read == set(LEAN_METRICS)


def test_another_word_is_refused(synth):
    with pytest.raises(BadSetting, match="monitoring: must be 'full' or 'lean'"):
        synth(tableName="sessions", monitoring="none")
