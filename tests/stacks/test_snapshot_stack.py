"""The snapshot's part of the template, which is there unless `allAnswers` is false."""

import json
import re

from tests.stacks.conftest import listed


def test_only_the_sweep_can_scan_and_it_only_reads_the_table(template):
    calls = {name: template.table_calls(name) for name in template.functions()}
    assert calls.pop("sweep_table") == {
        *(("Scan", None), ("DescribeTable", None)),
        *(("Query", "UserTimestampIndex"), ("Query", "SessionLookupIndex")),
    }
    assert "Scan" not in str(calls)


def test_only_the_analyses_and_the_sweep_get_the_bucket(template):
    def given(name, function):
        actions = [action for one in template.statements(name) for action in listed(one["Action"])]
        has_url = "SNAPSHOT_URL" in function["Environment"]["Variables"]
        return {one for one in actions if one.startswith("s3:")}, has_url

    found = {name: given(name, function) for name, function in template.functions().items()}

    reading = {"s3:GetObject", "s3:ListBucket"}
    for reader in ("fleet_report", "agent_feedback", "watch_quality", "rollouts", "step_rollouts"):
        assert found.pop(reader) == (reading, True)
    assert found.pop("sweep_table") == (reading | {"s3:PutObject", "s3:DeleteObject"}, True)
    assert found == dict.fromkeys(found, (set(), False))


def test_the_bucket_is_private_and_encrypted_and_keeps_nothing_old(template):
    (bucket,) = template.of_type("S3::Bucket").values()
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert "AES256" in str(bucket["BucketEncryption"])
    assert "VersioningConfiguration" not in bucket
    kept = {r["Prefix"]: r["ExpirationInDays"] for r in bucket["LifecycleConfiguration"]["Rules"]}
    assert kept == {"turns/": 7, "work/": 7, "athena-results/": 1}


def test_the_alarm_fires_on_a_stale_snapshot_and_on_a_silent_sweep(template):
    alarms = template.of_type("CloudWatch::Alarm").values()
    (stale,) = (one for one in alarms if one["MetricName"] == "SnapshotAgeHours")
    assert (stale["Threshold"], stale["Statistic"]) == (36, "Maximum")
    assert (stale["Period"], stale["EvaluationPeriods"]) == (900, 2)
    assert stale["TreatMissingData"] == "breaching"
    assert stale["WarmUpConfiguration"] == {"WarmUpPeriodDurationInMinutes": 60}


def test_the_outputs_lead_the_commands_to_the_snapshot_that_the_functions_use(template):
    outputs = template.json["Outputs"]
    assert outputs["SnapshotUrl"]["Value"] == template.variable("SNAPSHOT_URL")["sweep_table"]
    (database,) = template.of_type("Glue::Database").values()
    assert outputs["AthenaDatabase"]["Value"] == database["DatabaseInput"]["Name"]
    assert database["DatabaseInput"]["Name"] == "responsefeedback"


def test_the_bucket_outlives_the_stack_and_no_function_is_there_to_empty_it(template):
    (name,) = template.of_type("S3::Bucket")
    assert template.json["Resources"][name]["DeletionPolicy"] == "RetainExceptOnCreate"
    assert len(template.of_type("Lambda::Function")) == len(template.functions())


def test_turned_off_it_leaves_no_bucket_no_scan_and_no_alarm(without_snapshot_or_watch):
    traces = "AWS::(S3|Glue)|SNAPSHOT_URL|Snapshot(Url|Stale)|Athena|Sweep|dynamodb:(Scan|Describe)"
    assert re.findall(traces, json.dumps(without_snapshot_or_watch.json)) == []


def test_the_glue_database_can_be_renamed_or_left_out(lean, every_option):
    for template, made in ((lean, ["thumbs_2"]), (every_option, [])):
        databases = template.of_type("Glue::Database").values()
        assert [one["DatabaseInput"]["Name"] for one in databases] == made
        assert len(template.of_type("Glue::Table")) == len(made)
        assert ("AthenaDatabase" in template.json["Outputs"]) == bool(made)
        assert "sweep_table" in template.functions()
