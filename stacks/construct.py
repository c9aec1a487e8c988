"""The service, for any CDK app. docs/reference/python.md describes it."""

from collections.abc import Mapping, Sequence
from typing import TypedDict, Unpack

from aws_cdk import Names
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sns as sns
from constructs import Construct
from pydantic.alias_generators import to_camel

from response_feedback.settings import STATE_TABLE_VARIABLE, TABLE_VARIABLE

from .alarm_topic import AlarmTopic, key_of
from .own_table import own_table
from .service import Service
from .settings import FIFO_TOPIC, BadSetting, DeploySettings, read_settings
from .spelling import closest


class ResponseFeedbackProps(TypedDict, total=False):
    """Text, numbers and lists can be tokens, except for `dimensions`."""

    table: dynamodb.ITable | None  # With none, a lasting one is made.
    table_key: kms.IKey | None  # Only if `table` does not know its own.
    alarm_topic: sns.ITopic | None
    alarm_topic_key: kms.IKey | None  # Only if `alarm_topic` does not know its own.
    message_format: str | None  # "mail" or "chat".
    architecture: lambda_.Architecture | None

    host_api_url: str | None
    jwt_issuer: str | None
    jwt_audience: str | Sequence[str] | None
    jwt_jwks_url: str | None
    jwt_user_claim: str | None
    jwt_groups_claim: str | None
    jwt_admin_group: str | None
    jwt_cookie_name: str | None
    jwt_csrf_cookie_name: str | None
    allowed_origins: Sequence[str] | None

    feedback_enabled: bool | str | None
    cost_diagnostics_enabled: bool | str | None
    confine_attributes: bool | None
    quality_watch: bool | None
    all_answers: bool | None  # False turns the snapshot off.
    athena_database: str | None  # "none" makes no Glue database.
    monitoring: str | None  # "full" or "lean".
    dimensions: Mapping[str, str] | None  # Each one's name, and its attribute's path.
    time_zone: str | None  # An IANA name, such as "America/Boise".
    session_url: str | None
    console_url: str | None  # Where a message links to.
    minimum_n: float | None
    sweep_read_units: float | None
    requests_per_second: float | None
    message_requests_per_second: float | None
    answer_requests_per_second: float | None


class ResponseFeedback(Service):
    def __init__(
        self, scope: Construct, construct_id: str, /, **props: Unpack[ResponseFeedbackProps]
    ) -> None:
        super().__init__(scope, construct_id)
        topic = props.get("alarm_topic")
        topic_key = key_of(topic, props.get("alarm_topic_key"))
        settings = _settings_from(props | {"alarm_topic_key": topic_key})
        table = props.get("table") or own_table(self, is_lasting=True)
        name = Names.unique_resource_name(
            self, max_length=60, separator="-", allowed_special_characters="-"
        )
        self.build(settings, table, AlarmTopic(topic, topic_key) if topic else None, name)

    def connect(self, function: lambda_.Function) -> None:
        """Give the app's function all that `Recorder()` needs: the grant and both variables."""
        if not isinstance(function, lambda_.Function):
            raise BadSetting(
                f"connect takes a Lambda function that this CDK app defines, and not "
                f"{type(function).__name__}. For a role, a container, an alias or an imported "
                f"function, call grant_record, and set {TABLE_VARIABLE} and "
                f"{STATE_TABLE_VARIABLE} yourself."
            )
        self.grant_record(function)
        function.add_environment(TABLE_VARIABLE, self.table.table_name)
        function.add_environment(STATE_TABLE_VARIABLE, self.state_table.table_name)

    def grant_record(self, grantee: iam.IGrantable) -> None:
        """Let the app's own role use `response_feedback.recorder`, and the signed routes."""
        for statement in (*self._access.for_a_recorder(), self._state.for_reading()):
            grantee.grant_principal.add_to_principal_policy(statement)
        for route in self._api.signed_routes:
            route.grant_invoke(grantee)


def _settings_from(props: ResponseFeedbackProps) -> DeploySettings:
    known = list(ResponseFeedbackProps.__annotations__)
    for name in props.keys() - known:
        raise BadSetting(f"{name} is not a prop. Did you mean {closest(name, known)}?")
    if not (props.get("host_api_url") or props.get("jwt_issuer")):
        raise BadSetting("Nobody could sign in. Give host_api_url, or jwt_issuer and jwt_audience.")

    table, topic, processor = (
        props.get("table"),
        props.get("alarm_topic"),
        props.get("architecture"),
    )
    key = props.get("table_key") or (table.encryption_key if table else None)
    topic_key = props.get("alarm_topic_key")
    context = {to_camel(name): value for name, value in props.items()} | {
        "tableKeyArn": key.key_arn if key else None,
        "alarmTopicArn": topic.topic_arn if topic else None,
        "alarmTopicKeyArn": topic_key.key_arn if topic_key else None,
        "architecture": processor.name if processor else None,
    }
    try:
        if topic and topic.fifo:  # Its ARN can be a token, which does not show that.
            raise BadSetting(FIFO_TOPIC)
        return read_settings(context.get)
    except BadSetting as error:
        message = str(error)
        message = message.replace("alarmTopicKeyArn", "alarmTopicKey")
        message = message.replace("alarmTopicArn", "alarmTopic")
        for name in sorted(known, key=len, reverse=True):
            message = message.replace(to_camel(name), name)
        raise BadSetting(message) from None
