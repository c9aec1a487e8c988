"""CDK context or props, checked at synth by the same model that the functions will use."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Literal, Self
from urllib.parse import urljoin

from aws_cdk import Fn, Token, Tokenization
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel, to_snake

from response_feedback.api.inputs import explain
from response_feedback.jobs import GET_CONSOLE
from response_feedback.model import Input
from response_feedback.settings import TOPIC_ARN_PATTERN, BaseUrl, MessageFormat, Settings

Architecture = Literal["arm64", "x86_64"]

TABLE_NAME_PATTERN = r"^[A-Za-z0-9_.-]{3,255}$"
KEY_ARN_PATTERN = r"^arn:[a-z-]+:kms:.+:key/.+$"
USUAL_ANSWERS_PER_SECOND = 500
NO_DATABASE = "none"
CONSOLE_PATH = f"/api{GET_CONSOLE.path}"

# Context key to environment variable.
FUNCTION_SETTINGS = {
    "hostApiUrl": "HOST_API_URL",
    "feedbackEnabled": "RESPONSE_FEEDBACK_ENABLED",
    "costDiagnosticsEnabled": "COST_DIAGNOSTICS_ENABLED",
    "allowedOrigins": "ALLOWED_ORIGINS",
    "minimumN": "FEEDBACK_ARM_MINIMUM_N",
    "dimensions": "FEEDBACK_DIMENSIONS",
    "timeZone": "FEEDBACK_TIME_ZONE",
    "sessionUrl": "SESSION_URL_TEMPLATE",
    "sweepReadUnits": "SWEEP_READ_UNITS_PER_SECOND",
    "jwtIssuer": "JWT_ISSUER",
    "jwtAudience": "JWT_AUDIENCE",
    "jwtJwksUrl": "JWT_JWKS_URL",
    "jwtCookieName": "JWT_COOKIE_NAME",
    "jwtCsrfCookieName": "JWT_CSRF_COOKIE_NAME",
    "jwtAdminGroup": "JWT_ADMIN_GROUP",
    "jwtUserClaim": "JWT_USER_CLAIM",
    "jwtGroupsClaim": "JWT_GROUPS_CLAIM",
    "confineAttributes": "CONFINE_ATTRIBUTES",
}

# A token has no value until the deploy, so this is checked in its place.
_URL = "https://token.invalid"
_STAND_INS = {
    **dict.fromkeys(
        ["hostApiUrl", "jwtIssuer", "jwtJwksUrl", "allowedOrigins", "consoleUrl"], _URL
    ),
    "sessionUrl": "/{sessionId}",
    "timeZone": "UTC",
    **dict.fromkeys(["tableKeyArn", "alarmTopicKeyArn"], "arn:aws:kms:region:account:key/token"),
    "messageFormat": "mail",
    "alarmTopicArn": "arn:aws:sns:token",
}
_ANY_OTHER_STAND_IN = "100"
# These decide what is in the template.
_NEEDED_AT_SYNTH = (
    *("stackName", "architecture", "sandbox", "allAnswers", "athenaDatabase", "qualityWatch"),
    *("dimensions", "confineAttributes", "monitoring"),
)


FIFO_TOPIC = "alarmTopicArn: must be a standard topic, as CloudWatch cannot publish to a FIFO one"


class BadSetting(Exception):
    pass


def _database_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,254}", name):
        raise ValueError("must be a letter and then up to 254 letters, digits or underscores")
    if name.lower() in ("true", "false"):
        raise ValueError(f"must be a name, or {NO_DATABASE} for no database")
    return name.lower()  # Glue stores it so.


class DeploySettings(Input):
    stack_name: str = Field(
        default="ResponseFeedback",
        pattern=r"^[A-Za-z][A-Za-z0-9-]{0,99}$",
        description="For several deployments in one account",
    )
    table_name: str | None = Field(default=None, pattern=TABLE_NAME_PATTERN)
    table_key_arn: str | None = Field(
        default=None, pattern=KEY_ARN_PATTERN, description="The table's customer-managed KMS key"
    )
    alarm_topic_arn: str | None = Field(default=None, pattern=TOPIC_ARN_PATTERN)
    alarm_topic_key_arn: str | None = Field(
        default=None, pattern=KEY_ARN_PATTERN, description="The topic's customer-managed KMS key"
    )
    message_format: MessageFormat = "mail"
    console_url: BaseUrl | None = None
    architecture: Annotated[Architecture, BeforeValidator(str.lower)] = Field(
        default="arm64", description="Or `x86_64`"
    )
    sandbox: bool = Field(
        default=False, description="Also make an empty table, deleted with its stack"
    )
    all_answers: bool = Field(
        default=True, description="Keep a snapshot of every answer, by a daily Scan of the table"
    )
    athena_database: Annotated[str, AfterValidator(_database_name)] | None = Field(
        default=None,
        description="The snapshot's Glue database, or `none`. Unset, it has the stack's name.",
    )
    quality_watch: bool = Field(default=True, description="Check hourly whether answers got worse")
    monitoring: Annotated[Literal["full", "lean"], BeforeValidator(str.lower)] = Field(
        default="full", description="Or `lean`: fewer alarms, and no dashboard"
    )
    requests_per_second: int = Field(
        default=100, ge=1, description="Each route's throttle. Reports get 2."
    )
    message_requests_per_second: int = Field(
        default=500, ge=1, description="The same, for loading a conversation"
    )
    answer_requests_per_second: int = Field(
        default=USUAL_ANSWERS_PER_SECOND, ge=1, description="The same, for your server's routes"
    )
    minimum_n: int | None = None  # Checked here, since the functions would overlook a typo.
    function: Settings
    environment: dict[str, str]

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        if self.sandbox and self.table_name:
            raise ValueError("set tableName or sandbox, not both")
        return self

    @model_validator(mode="after")
    def _a_key_has_its_topic(self) -> Self:
        if self.alarm_topic_key_arn and not self.alarm_topic_arn:
            raise ValueError("alarmTopicKeyArn needs alarmTopicArn")
        return self

    @model_validator(mode="after")
    def _a_database_has_its_snapshot(self) -> Self:
        if self.athena_database not in (None, NO_DATABASE) and not self.all_answers:
            raise ValueError("athenaDatabase needs the snapshot, which allAnswers turns off")
        return self

    @property
    def console_on_site(self) -> str | None:
        """On the app's own site, where the cookie is sent. None if that site is unknown."""
        host = self.function.host_api_url
        if self.console_url or not host or Token.is_unresolved(host):
            return self.console_url
        return urljoin(host, CONSOLE_PATH)


_OWN_KEYS = [
    to_camel(name)
    for name in DeploySettings.model_fields
    if name not in ("function", "environment")
]
CONTEXT_KEYS = list(dict.fromkeys([*_OWN_KEYS, *FUNCTION_SETTINGS]))


def read_settings(context: Callable[[str], object]) -> DeploySettings:
    texts = {key: text for key in CONTEXT_KEYS if (text := _as_text(context(key)))}
    tokens = {key: context(key) for key, text in texts.items() if Token.is_unresolved(text)}
    for key in tokens.keys() & _NEEDED_AT_SYNTH:
        raise BadSetting(f"{key}: must be known at synth, so it cannot be a token")
    _refuse_an_unusable_topic(texts.get("alarmTopicArn", ""), texts.get("alarmTopicKeyArn", ""))
    settings = _checked(texts | {key: _STAND_INS.get(key, _ANY_OTHER_STAND_IN) for key in tokens})

    if isinstance(origins := tokens.get("allowedOrigins"), str):
        tokens["allowedOrigins"] = Fn.split(",", origins)
    of_functions = {
        FUNCTION_SETTINGS[key].lower(): tokens[key] for key in tokens if key in FUNCTION_SETTINGS
    }
    return settings.model_copy(
        update={
            **{to_snake(key): tokens[key] for key in tokens if key in _OWN_KEYS},
            "function": settings.function.model_copy(update=of_functions),
            "environment": _environment(texts),
        }
    )


def _refuse_an_unusable_topic(topic_arn: str, key_arn: str) -> None:
    """These look only at an ARN's end, which is often known where the rest is a token."""
    if topic_arn.endswith(".fifo"):
        raise BadSetting(FIFO_TOPIC)
    if "alias/aws/" in key_arn:
        raise BadSetting(
            "alarmTopicArn: CloudWatch cannot use a key that AWS manages, such as alias/aws/sns, "
            "so no alarm would arrive. Encrypt the topic with a key of your own."
        )
    if "alias/" in key_arn:
        raise BadSetting("alarmTopicKeyArn: give the topic's key itself, and not its alias")


def _as_text(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{name}={path}" for name, path in value.items())
    if isinstance(value, list | tuple):
        parts = list(map(_as_text, value))
        return Fn.join(",", parts) if Token.is_unresolved(parts) else ",".join(parts)
    if isinstance(value, float):
        return Tokenization.stringify_number(value)
    return "" if value is None else str(value).strip()


def _environment(texts: Mapping[str, str]) -> dict[str, str]:
    return {name: texts[key] for key, name in FUNCTION_SETTINGS.items() if key in texts}


def _checked(texts: Mapping[str, str]) -> DeploySettings:
    environment = _environment(texts)
    try:
        return DeploySettings.model_validate(
            {**texts, "function": environment, "environment": environment}
        )
    except ValidationError as error:
        message = explain(error).removeprefix("function: ")
        for key, name in FUNCTION_SETTINGS.items():
            message = message.replace(name, key)
        raise BadSetting(message) from None
