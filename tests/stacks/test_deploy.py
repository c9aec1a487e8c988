"""A real `cdk deploy` onto ministack, and the user's journey through the API that it creates."""

import json
import os
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import boto3
import botocore.session
import pytest

from response_feedback.pages.console import console_page
from response_feedback.recorder import Recorder
from response_feedback_cli.main import main
from tests.support.cloud import signed
from tests.support.deployment import deployment
from tests.support.project import ROOT, run
from tests.support.reports import arms, thumb_figures
from tests.support.rows import ago
from tests.support.snapshot_folder import FEW_SEGMENTS

pytestmark = pytest.mark.usefixtures("cloud")

DIMENSIONS = "variant=experiment.variant"
TIME_ZONE = "Atlantic/Reykjavik"  # Its days are UTC's, whose midnight the tests keep clear of.


@pytest.fixture(scope="module")
def topic(started_cloud):
    with started_cloud.in_use():
        return boto3.client("sns").create_topic(Name="alarms")["TopicArn"]


@pytest.fixture(scope="module")
def stack(started_cloud, topic):
    settings = {"dimensions": DIMENSIONS, "timeZone": TIME_ZONE, "confineAttributes": "true"}
    with deployment(started_cloud, "Plain", alarmTopicArn=topic, **settings) as one:
        yield one


@pytest.fixture
def deployed(cloud, stack):
    """The rows that a test adds go when it ends."""
    before = {(row["PK"], row["SK"]) for row in stack.table.rows()}
    yield stack
    with stack.table.resource.batch_writer() as batch:
        for row in stack.table.rows():
            if (row["PK"], row["SK"]) not in before:
                batch.delete_item({"PK": row["PK"], "SK": row["SK"]})


@pytest.fixture
def layers(cloud, stack):
    return cloud.layers_of("Plain")


def test_put_reload_profile_and_withdraw(deployed):
    call, session = deployed.call, "/sessions/travel-policy"

    def reloaded():
        return call("GET", f"{session}/messages").json()["messages"][3]["metadata"].get("feedback")

    def profile():
        return call("GET", f"/admin/costs{session}/profile", "admin").json()

    put = call("PUT", f"{session}/messages/3/feedback", json={"value": -1, "reason": "wrong"})
    assert (put.status, put.headers["x-response-feedback"]) == (200, "1")
    assert call("POST", f"{session}/messages/3/signals", json={"kind": "copy"}).status == 204
    assert reloaded() == call("GET", f"{session}/feedback").json()["feedback"]["3"] == put.json()
    assert profile()["feedback"]["byTurnClass"]["digestOnly"] == {"up": 0, "down": 1}
    assert profile()["session"]["thumbsDown"] == 1

    fleet = call("GET", "/admin/feedback/fleet?days=90", "admin")
    assert fleet.headers["content-encoding"] == "gzip"
    assert arms(fleet.json(), "turnClass")["digestOnly"]["meanCostUsd"] == 0.013

    page = call("GET", "/admin/feedback/console", "admin")
    assert page.data == console_page(None).body
    (listed,) = call("GET", "/admin/feedback/thumbs?reason=wrong", "admin").json()["thumbs"]
    assert (listed["sessionId"], listed["turnClass"]) == ("travel-policy", "digestOnly")
    assert call("GET", "/feedback/agents/research").json()["thisMonth"]["n"] is None

    assert call("DELETE", f"{session}/messages/3/feedback").status == 204
    assert (reloaded(), profile()["session"]["thumbsDown"]) == (None, 0)
    assert call("GET", f"{session}/feedback", None).status == 401


def test_the_routes_that_only_keep_their_throttles_do_nothing(deployed):
    answer = {"userId": "u", "sessionId": "s", "messageId": 1}
    assert signed("POST", deployed.url + "/answers", answer).status == 404
    assert signed("GET", deployed.url + "/rollouts/trial/arm?userId=u").status == 404


def test_the_deployed_stamper_stamps(deployed):
    deployed.table.add_thumb(session="no-cost-rows")
    assert deployed.invoke("stamp_thumbs")["stamped"]
    assert [row["turnFacts"] for row in deployed.table.rows("F#no-cost-rows")] == [None]


@pytest.fixture
def inbox(cloud, topic):
    """Gives the messages that the topic has sent since the test began."""
    sqs = boto3.client("sqs")
    queue = {"QueueUrl": sqs.create_queue(QueueName=uuid.uuid4().hex)["QueueUrl"]}
    arn = sqs.get_queue_attributes(**queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    boto3.client("sns").subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn)
    return lambda: [
        json.loads(one["Body"])["Message"]
        for one in sqs.receive_message(**queue, MaxNumberOfMessages=10)["Messages"]
    ]


def test_the_deployed_step_rolls_a_failing_candidate_back_and_says_so_once(deployed, inbox):
    path = "/admin/feedback/rollouts/trial"
    assert deployed.call("POST", path, "admin", json={"stages": "50%"}).status == 200
    state_table = deployed.outputs["StateTableName"]
    recorder = Recorder(deployed.table.resource.name, state_table=state_table, strict=True)
    for user in range(120):
        ids = {"user_id": f"tried-{user}", "session_id": f"tried-{user}", "message_id": 1}
        with suppress(ZeroDivisionError), recorder.answer(**ids) as answer:
            1 / answer.choose("trial", control=1, candidate=0)

    assert [deployed.invoke("step_rollouts")["told"] for _ in range(2)] == [1, 0]

    (message,) = inbox()
    assert message.startswith("trial was rolled back")
    assert message.endswith("/api/admin/feedback/console#/rollouts?name=trial")
    assert deployed.call("GET", path, "admin").json()["state"] == "rolledBack"


def test_the_deployed_watch_sends_one_message_about_a_bad_release(deployed, inbox):
    deployed.table.add_rated("before", up=90, down=10, appVersion="1.0", at=ago(days=10))
    assert deployed.invoke("watch_quality")["drops"] == 0
    deployed.table.add_rated("after", up=10, down=40, appVersion="1.1", reason="wrong")

    runs = [deployed.invoke("watch_quality") for _ in range(2)]

    assert [(one["drops"] > 0, one["messages"]) for one in runs] == [(True, 1), (True, 0)]
    (text,) = inbox()
    assert text.startswith("Answers got worse overall")
    assert 'The start of app version "1.1" only coincides' in text
    closed = deployed.call("POST", "/admin/feedback/incidents/1/close", "admin")
    assert closed.json()["state"] == "closed"
    assert inbox()[0].startswith("An admin closed it")
    watched = deployed.call("GET", "/admin/feedback/watch", "admin").json()
    assert [one["state"] for one in watched["incidents"]] == ["closed"]
    query = text.partition("/api/admin/feedback/console#/?")[2]
    shown = deployed.call("GET", f"/admin/feedback/fleet?{query}", "admin").json()
    assert ("1.1", "worse") in [(one["arm"], one["verdict"]) for one in shown["findings"]]


def at_any_moment(reply):
    """The window, and what was read of it, move with the clock."""
    unread = [reply["completeness"][part]["unread"] for part in ("thumbs", "answers")]
    return reply | {"window": None, "completeness": unread}


def test_all_answers_gives_one_report_by_route_by_command_and_on_athena(
    deployed, tmp_path, capfd, monkeypatch
):
    """It comes after the other journeys, which would read the snapshot that it leaves."""
    # The emulator speaks an older Athena protocol than our botocore, so lend it the emulator's.
    (older,) = ROOT.glob(".tools/ministack/lib/*/site-packages/botocore/data/athena")
    (tmp_path / "athena").symlink_to(older)
    os.environ["AWS_DATA_PATH"] = str(tmp_path)
    os.environ.update(FEEDBACK_DIMENSIONS=DIMENSIONS, FEEDBACK_TIME_ZONE=TIME_ZONE)
    table, model = deployed.table, {"modelId": 'it\'s "new",\nand cheap'}
    for number in range(5):
        who = {"user": f"rater-{number}", "session": f"rated-{number}", "at": ago(days=number + 1)}
        table.add_turn(1, 0.1, 0.2, modelInfo=model, experiment={"variant": number % 2}, **who)
        table.add_thumb(3, -1 if number else 1, retryMessageId=4, **who)
        table.add_signal(3, **who)

    def by_route():
        return deployed.call("GET", "/admin/feedback/fleet", "admin").json()

    def by_command(*arguments):
        capfd.readouterr()
        main([*arguments, f"--table={table.resource.name}", "--json"])
        out, err = capfd.readouterr()
        assert out, err
        return json.loads(out)

    live, location = by_route(), deployed.outputs["SnapshotUrl"]
    assert live["snapshot"]["status"] == "missing"
    assert deployed.invoke("sweep_table")["segments"] == 96
    assert thumb_figures(by_route()) == thumb_figures(live)
    table.add_thumb(3, 1, user="rater-2", session="rated-2", at=ago(seconds=1))

    report = by_route()

    assert deployed.call("GET", "/feedback/agents/research").status == 200
    assert deployed.invoke("watch_quality")["drops"] == 0
    traffic = arms(report)[model["modelId"]]["traffic"]
    assert (traffic["answers"], traffic["costUsd"], traffic["copyRate"]["value"]) == (5, 1.5, 1)
    assert report["totals"]["down"] == live["totals"]["down"] - 1
    for engine in ("duckdb", "athena"):
        other = by_command("report", "--snapshot", location, "--engine", engine)
        assert at_any_moment(other) == at_any_moment(report)
    rollout = {"dimension": "variant", "control": "0", "candidate": "1", "share": "50%"}
    rollout["from"] = f"{ago(days=9):%F}"
    decision = deployed.call("GET", "/admin/feedback/decision", "admin", fields=rollout).json()
    assert (decision["ofControl"]["n"], decision["signs"]["candidate"]["answers"]) == (3, 2)
    flags = [f"--{name}={value}" for name, value in rollout.items()]
    on_athena = by_command("decide", *flags, "--snapshot", location, "--engine=athena")
    assert at_any_moment(on_athena) == at_any_moment(decision)

    monkeypatch.setattr("response_feedback.snapshot.sweep.SEGMENTS", FEW_SEGMENTS)
    boto3.client("s3").create_bucket(Bucket="analysts")
    by_command("snapshot", "--to", "s3://analysts/feedback/", "--read-units=9999")
    own = "report", "--snapshot", "s3://analysts/feedback"
    assert by_command(*own)["traffic"]["answers"] == report["traffic"]["answers"]
    assert "No Glue table" in by_command(*own, "--engine=athena")["snapshot"]["detail"]


def test_the_layer_is_small_and_its_bytecode_ignores_file_dates(layers):
    layer = layers[0]
    files = [path for path in layer.rglob("*") if path.is_file()]
    compiled = [path for path in files if path.name.endswith(".cpython-313.pyc")]
    assert sum(path.stat().st_size for path in files) <= 25_000_000
    assert len(compiled) == sum(path.suffix == ".py" for path in files)
    unchecked_hash = (1).to_bytes(4, "little")
    assert {path.read_bytes()[4:8] for path in compiled} == {unchecked_hash}
    assert not (layer / "jwt").exists()
    assert not (layer / "duckdb").exists()


def test_duckdbs_layer_has_what_the_analysis_imports_and_all_three_fit_a_function(layers):
    _, of_duckdb, of_prices = layers
    assert {"duckdb", "cryptography", "tzdata"} <= {path.name for path in of_duckdb.iterdir()}
    assert (of_prices / "genai_prices").is_dir()
    files = [path for one in layers for path in one.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 250_000_000  # Lambda's limit.


def test_the_trimmed_layer_finds_its_services_in_every_region_as_stock_botocore_does(layers):
    stock = botocore.session.get_session()
    regions = [
        region
        for partition in stock.get_available_partitions()
        for region in stock.get_available_regions("dynamodb", partition)
    ]
    script = Path(__file__).with_name("print_endpoints.py")
    environment = {name: value for name, value in os.environ.items() if "ENDPOINT" not in name}
    trimmed = run(
        sys.executable, "-S", script, *regions, env=environment | {"PYTHONPATH": str(layers[0])}
    )
    assert trimmed.stdout == run(sys.executable, script, *regions, env=environment).stdout
    assert "https://dynamodb.cn-north-1.amazonaws.com.cn/" in trimmed.stdout
