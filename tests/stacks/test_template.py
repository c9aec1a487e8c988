import json
import re

import pytest
from aws_cdk import App, Stack
from aws_cdk.aws_s3 import Bucket

from app import build
from response_feedback import jobs
from response_feedback.jobs import CALLS_END_AFTER, GET_MESSAGES, JOBS, ROUTES, Route, Schedule
from response_feedback.observability import Metric
from response_feedback.settings import HOSTS_TABLE_VARIABLE, TABLE_VARIABLE, Settings
from response_feedback.table.client import FOR_PAGES, IN_A_REQUEST
from stacks.settings import FUNCTION_SETTINGS, BadSetting, read_settings
from tests.stacks.conftest import KEY, NO_BUNDLING, TOPIC, TOPIC_KEY
from tests.support.project import ROOT

TELL = ("rollouts", "step_rollouts", "watch_quality", "incidents")
ANALYSE = {"fleet_report", "list_thumbs", "agent_feedback", *TELL}


def test_no_job_is_left_out_of_the_list():
    declared = [one for one in vars(jobs).values() if isinstance(one, Route | Schedule)]
    assert sorted(map(repr, declared)) == sorted(map(repr, JOBS))


def test_each_route_reaches_its_own_function(template):
    integrations = template.of_type("ApiGatewayV2::Integration")
    functions = template.of_type("Lambda::Function")

    def handler(route):
        integration = integrations[route["Target"]["Fn::Join"][1][1]["Ref"]]
        assert integration["PayloadFormatVersion"] == "2.0"
        return functions[integration["IntegrationUri"]["Fn::GetAtt"][0]]["Handler"]

    assert {
        r["RouteKey"]: handler(r) for r in template.of_type("ApiGatewayV2::Route").values()
    } == {route.key: f"{route.function}.lambda_handler" for route in ROUTES} | {
        route.key: "post_score.lambda_handler" for route in jobs.SIGNED_ROUTES
    }


def test_there_is_one_role_per_function_and_no_table_but_the_states(template):
    functions = template.functions()
    handlers = {path.stem for path in (ROOT / "handlers").glob("*.py")}
    assert functions.keys() == handlers - {"post_answer", "rollout_arm"}
    assert len({str(one["Role"]) for one in functions.values()}) == len(functions)
    assert not any("ManagedPolicyArns" in role for role in template.of_type("IAM::Role").values())
    assert len(template.of_type("DynamoDB::Table")) == 1
    assert {(one["Runtime"], *one["Architectures"]) for one in functions.values()} == {
        ("python3.13", "arm64")
    }


def test_only_the_analyses_and_the_sweep_get_duckdb(template, without_snapshot_or_watch):
    def with_duckdb(template):
        (layer,) = (name for name in template.of_type("Lambda::LayerVersion") if "DuckDb" in name)
        functions = template.functions().items()
        return {name for name, one in functions if {"Ref": layer} in one["Layers"]}

    assert with_duckdb(without_snapshot_or_watch) == ANALYSE - {"watch_quality"}
    assert with_duckdb(template) == ANALYSE | {"sweep_table"}


def test_only_the_analyses_are_told_the_time_zone(template, every_option):
    assert every_option.variable("FEEDBACK_TIME_ZONE") == dict.fromkeys(ANALYSE, "America/Boise")
    assert template.variable("FEEDBACK_TIME_ZONE") == {}


def test_routes_are_throttled_and_logged_without_the_callers_text(template):
    (stage,) = template.of_type("ApiGatewayV2::Stage").values()
    assert stage["DefaultRouteSettings"]["ThrottlingRateLimit"] == 100
    assert stage["RouteSettings"][GET_MESSAGES.key]["ThrottlingRateLimit"] == 500
    assert "$context.path" not in stage["AccessLogSettings"]["Format"]
    access_logs = stage["AccessLogSettings"]["DestinationArn"]["Fn::GetAtt"][0]
    name = template.of_type("Logs::LogGroup")[access_logs]["LogGroupName"]
    assert name.startswith("/aws/vendedlogs/ResponseFeedback/")
    assert {one["RetentionInDays"] for one in template.of_type("Logs::LogGroup").values()} == {30}


@pytest.mark.parametrize("config", [IN_A_REQUEST, FOR_PAGES])
def test_a_table_call_gives_up_before_the_function_and_the_gateway(template, config):
    attempts = config.retries["total_max_attempts"]
    longest_pause = 2 ** (attempts - 2)
    # Past the deadline, a call can only be connecting or pausing before its next attempt.
    worst = CALLS_END_AFTER.seconds + max(config.connect_timeout, longest_pause)
    assert all(worst < template.functions()[route.function]["Timeout"] < 30 for route in ROUTES)


def test_with_no_table_and_no_sign_in_it_synthesizes_and_leaves_both_required(lean):
    parameters = lean.json["Parameters"]
    assert {name for name, one in parameters.items() if "Default" not in one} == {
        "tableName",
        "hostApiUrl",
    }


def test_every_function_setting_has_a_context_key():
    by_the_stack = TABLE_VARIABLE, HOSTS_TABLE_VARIABLE, "SNAPSHOT_URL"
    by_the_stack += "FEEDBACK_STATE_TABLE", "FEEDBACK_TOPIC_ARN", "FEEDBACK_CONSOLE_URL"
    by_the_stack += ("FEEDBACK_MESSAGE_FORMAT",)
    assert {*by_the_stack, *FUNCTION_SETTINGS.values()} == set(
        map(str.upper, Settings.model_fields)
    )


def test_options_reach_the_functions_the_api_and_the_roles(every_option):
    for name, function in every_option.functions().items():
        variables = function["Environment"]["Variables"]
        known = {
            key: str(value) for key, value in variables.items() if key != "FEEDBACK_CONSOLE_URL"
        }
        settings = Settings.model_validate(known)
        uses_dimensions = name in (
            *("fleet_report", "list_thumbs", "agent_feedback", "stamp_thumbs", "sweep_table"),
            *("post_answer", *TELL),
        )
        assert settings.feedback_dimensions == ({"build": "build"} if uses_dimensions else {})
        assert (settings.response_feedback_enabled, settings.jwt_audience) == (False, ("chat",))
        assert function["Architectures"] == ["x86_64"]
        on_key = [one["Action"] for one in every_option.statements(name) if one["Resource"] == KEY]
        assert on_key == (
            [] if name in ("console", "rollout_arm", "incidents") else ["kms:Decrypt"]
        )
    (api,) = every_option.of_type("ApiGatewayV2::Api").values()
    assert api["CorsConfiguration"]["AllowOrigins"] == ["https://a.example", "https://b.example"]


def test_the_consoles_address_is_an_output_on_the_hosts_own_site(template, every_option):
    path = "/api/admin/feedback/console"
    assert template.json["Outputs"]["ConsoleUrl"]["Value"] == f"https://chat.example.com{path}"
    assert every_option.json["Outputs"]["ConsoleUrl"]["Value"] == path


def test_cors_is_off_by_default(template):
    (api,) = template.of_type("ApiGatewayV2::Api").values()
    assert "CorsConfiguration" not in api


def test_alarms_reach_the_topic_and_each_is_in_the_runbook(every_option):
    alarms = every_option.of_type("CloudWatch::Alarm").values()
    runbook = (ROOT / "docs" / "runbook.md").read_text()
    # The watch and the step tell the topic themselves, and an alarm would be a second message.
    silent = [one["MetricName"] for one in alarms if one.get("AlarmActions") != [TOPIC]]
    assert (silent, len(alarms)) == (["QualityDrops", "FailedRollouts"], 13)
    for alarm in alarms:
        assert alarm["AlarmDescription"].split(" See ")[1].split()[0] in runbook


def test_the_watch_runs_hourly_and_only_it_and_rollouts_may_publish(every_option):
    rules = every_option.of_type("Events::Rule")
    assert [one["ScheduleExpression"] for name, one in rules.items() if "Watch" in name] == [
        "rate(1 hour)"
    ]
    for function in every_option.functions():
        granted = [
            one["Action"] for one in every_option.statements(function) if one["Resource"] == TOPIC
        ]
        assert granted == (["sns:Publish"] if function in TELL else [])
        on_key = [
            one["Action"]
            for one in every_option.statements(function)
            if one["Resource"] == TOPIC_KEY
        ]
        assert on_key == [["kms:GenerateDataKey*", "kms:Decrypt"]] * (function in TELL)
    assert every_option.variable("FEEDBACK_MESSAGE_FORMAT") == dict.fromkeys(TELL, "chat")
    alarm = every_option.json["Outputs"]["QualityAlarmName"]["Value"]["Ref"]
    assert every_option.of_type("CloudWatch::Alarm")[alarm]["MetricName"] == "QualityDrops"


def test_the_state_table_is_small_recoverable_and_outlives_the_stack(template):
    ((name, table),) = template.of_type("DynamoDB::Table").items()
    assert template.json["Resources"][name]["DeletionPolicy"] == "Retain"
    assert template.json["Outputs"]["StateTableName"]["Value"] == {"Ref": name}
    assert table == {
        "AttributeDefinitions": [
            {"AttributeName": key, "AttributeType": "S"} for key in ("PK", "SK")
        ],
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": [
            {"AttributeName": "PK", "KeyType": "HASH"},
            {"AttributeName": "SK", "KeyType": "RANGE"},
        ],
        "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": True},
    }


def test_silence_raises_the_steps_alarm_and_never_the_one_that_a_flag_service_acts_on(template):
    alarms = template.alarms()
    stopped = alarms["RolloutStepStopped"]
    assert (stopped["ComparisonOperator"], stopped["Threshold"]) == ("LessThanThreshold", 1)
    assert stopped["TreatMissingData"] == "breaching"
    assert (stopped["Period"], stopped["EvaluationPeriods"]) == (900, 2)
    for acted_on in ("RolloutFailed", "QualityDropped"):
        assert alarms[acted_on]["TreatMissingData"] == "notBreaching"
        assert "WarmUpConfiguration" not in alarms[acted_on]


def test_a_message_links_to_the_console_wherever_that_is(template, every_option, lean):
    def link(of):
        return of.variable("FEEDBACK_CONSOLE_URL").get("step_rollouts")

    assert link(template) == "https://chat.example.com/api/admin/feedback/console"
    assert "ApiEndpoint" in str(link(every_option))
    assert link(lean) is None
    given = read_settings(
        {"consoleUrl": "https://a.example/c", "hostApiUrl": "https://b.example"}.get
    )
    assert given.console_on_site == "https://a.example/c"


def test_the_watch_can_be_turned_off(without_snapshot_or_watch):
    template = without_snapshot_or_watch
    assert not re.search(
        "Watch(State|Stopped|Schedule|Quality|Failed)|Quality(Drop|Alarm)",
        json.dumps(template.json),
    )


def test_the_dashboard_shows_every_metric_under_the_dimension_that_functions_emit(every_option):
    body = json.dumps(every_option.of_type("CloudWatch::Dashboard")).replace("\\", "")
    service = every_option.functions()["put_thumb"]["Environment"]["Variables"][
        "POWERTOOLS_SERVICE_NAME"
    ]
    for metric in Metric:
        reason = '"reason","wrong",' if metric is Metric.THUMBS else ""
        assert f'"ResponseFeedback","{metric}",{reason}"service","{service}"' in body


def test_a_sandboxs_bucket_is_emptied_and_goes_with_its_stack(every_option):
    (bucket,) = every_option.of_type("S3::Bucket")
    resources = every_option.json["Resources"]
    (emptying,) = (one for one in resources.values() if "AutoDeleteObjects" in one["Type"])
    assert emptying["Properties"]["BucketName"] == {"Ref": bucket}
    assert resources[bucket]["DeletionPolicy"] == "Delete"


def test_the_sandbox_table_has_the_hosts_shape(sandbox):
    (table,) = sandbox.of_type("DynamoDB::Table").values()
    assert table["TimeToLiveSpecification"] == {"AttributeName": "ttl", "Enabled": True}
    assert {
        index["IndexName"]: [key["AttributeName"] for key in index["KeySchema"]]
        for index in table["GlobalSecondaryIndexes"]
    } == {"SessionLookupIndex": ["GSI_PK", "GSI_SK"], "UserTimestampIndex": ["GSI1PK", "GSI1SK"]}


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ({"hostApiUrl": "http://chat.example.com"}, "hostApiUrl: must start with https://"),
        ({"jwtIssuer": "https://issuer.example.com"}, "jwtIssuer and jwtAudience together"),
        ({"hostApiUrl": "https://a.example", "jwtIssuer": "https://b.example"}, "not both"),
        ({"allowedOrigins": ["*"]}, "allowedOrigins"),
        ({"tableName": "arn:aws:dynamodb:us-east-1:1:table/x"}, "tableName"),
        ({"tableName": "sessions", "sandbox": True}, "not both"),
        ({"minimumN": "many"}, "minimumN"),
        ({"allAnswers": "perhaps"}, "allAnswers"),
        ({"athenaDatabase": "my-thumbs"}, "athenaDatabase: must be a letter"),
        ({"athenaDatabase": False}, "athenaDatabase: must be a name, or none"),
        ({"athenaDatabase": "thumbs", "allAnswers": False}, "athenaDatabase needs the snapshot"),
        ({"dimensions": "x=displayText"}, "dimensions: displayText holds content"),
        ({"sessionUrl": "https://chat.example.com/s/"}, "sessionUrl: must hold {sessionId}"),
        ({"sessionUrl": "/s/{sessionId}/{userId}"}, "no other placeholder"),
        ({"sessionUrl": "javascript:alert({sessionId})"}, "sessionUrl: must start with https://"),
        ({"sessionUrl": "//elsewhere.example/{sessionId}"}, "must start with https://"),
        ({"sweepReadUnits": "0"}, "sweepReadUnits"),
        ({"architecture": "arm"}, "architecture"),
        ({"timeZone": "Boise"}, "timeZone: must be an IANA time zone"),
        ({"timeZone": "-07:00"}, "timeZone: must be an IANA time zone"),
    ],
)
def test_a_bad_setting_is_named_by_its_context_key(context, cause):
    with pytest.raises(BadSetting, match=cause):
        read_settings(context.get)


def test_cdk_nag_is_attached_and_can_fail_a_synth(tmp_path, monkeypatch):
    monkeypatch.setattr("app.FeedbackStack", lambda app, name, **_: Bucket(Stack(app, name), "B"))
    app = build(App(outdir=str(tmp_path), context=NO_BUNDLING))
    with pytest.raises(RuntimeError, match="AwsSolutions-S1"):
        app.synth()
