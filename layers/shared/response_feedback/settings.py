"""Function settings. Each field is the environment variable of the same name, in capitals."""

import os
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from response_feedback.errors import InvalidInput

TABLE_VARIABLE = "FEEDBACK_TABLE"
HOSTS_TABLE_VARIABLE = "DYNAMODB_SESSIONS_METADATA_TABLE_NAME"
STATE_TABLE_VARIABLE = "FEEDBACK_STATE_TABLE"
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
TOPIC_ARN_PATTERN = r"^arn:[a-z-]+:sns:.+$"
USUAL_MINIMUM_N = 20
USUAL_READ_UNITS = 250  # A twelfth of what one of the table's partitions can give.


def _on_unless_false(value: object) -> bool:
    # The host's rule, so that one value switches both: "0" and "no" are on.
    return str(value).strip().lower() != "false"


def _minimum_n(value: object) -> int:
    # The host's rule again: a value that it accepts must not stop us from starting.
    try:
        return max(int(str(value)), 1)
    except ValueError:
        return USUAL_MINIMUM_N


def secure_url(url: str) -> str:
    parts = urlsplit(url)
    local = parts.scheme == "http" and parts.hostname in LOOPBACK_NAMES
    if not (local or (parts.scheme == "https" and parts.hostname)):
        raise ValueError("must start with https:// (http:// is allowed on loopback only)")
    if parts.fragment or parts.username:
        raise ValueError("must hold no user name or fragment")
    return url


def _base_url(url: str) -> str:
    if urlsplit(url).query:
        raise ValueError("must hold no query string")
    return url.rstrip("/")


def _comma_separated(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _origin(url: str) -> str:
    if urlsplit(url).path:
        raise ValueError("must be origins such as https://chat.example.com, with no path")
    return url.lower()


def _session_url(template: str) -> str:
    example = template.replace("{sessionId}", "s").replace("{messageId}", "1")
    if "{sessionId}" not in template or "{" in example:
        raise ValueError("must hold {sessionId}, perhaps {messageId}, and no other placeholder")
    if not template.startswith("/") or template.startswith(("//", "/\\")):
        secure_url(example.partition("#")[0])
    return template


def _as_typed(word: object) -> str:
    return str(word).strip().lower()


def _own_dimensions(value: Any) -> Any:
    # Imported here, because a click's function is not given this setting.
    from response_feedback.answers.dimension_setting import parse_dimensions

    return parse_dimensions(value) if isinstance(value, str) else value


def _time_zone(name: str) -> str:
    # Imported here for the same reason.
    from response_feedback.time_zones import zone_name

    return zone_name(name)


Flag = Annotated[bool, BeforeValidator(_on_unless_false)]
SecureUrl = Annotated[str, AfterValidator(secure_url)]
BaseUrl = Annotated[SecureUrl, AfterValidator(_base_url)]
MessageFormat = Annotated[Literal["mail", "chat"], BeforeValidator(_as_typed)]
Origin = Annotated[BaseUrl, AfterValidator(_origin)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=str.upper, str_strip_whitespace=True)

    feedback_table: str | None = Field(default=None, description="The app's table")
    dynamodb_sessions_metadata_table_name: str | None = Field(
        default=None, description="The host's variable for it"
    )
    host_api_url: BaseUrl | None = Field(
        default=None, description="agentcore-public-stack's base URL, to sign in with it"
    )
    response_feedback_enabled: Flag = Field(
        default=True, description="The kill switch. Only `false` is off."
    )
    # Beside the host, it must match the host's own.
    cost_diagnostics_enabled: Flag = Field(
        default=True, description="Count thumbs on each session's row"
    )
    allowed_origins: Annotated[tuple[Origin, ...], BeforeValidator(_comma_separated)] = Field(
        default=(), description="CORS origins, comma-separated"
    )
    feedback_arm_minimum_n: Annotated[int, BeforeValidator(_minimum_n)] = Field(
        default=USUAL_MINIMUM_N, description="The fewest thumbs that get a rate"
    )
    feedback_dimensions: Annotated[dict[str, str], BeforeValidator(_own_dimensions)] = Field(
        default={}, description="Your own groupings, such as `variant=experiment.variant`"
    )
    feedback_time_zone: Annotated[str, AfterValidator(_time_zone)] = Field(
        default="UTC", description="The zone that reports count days in"
    )
    session_url_template: Annotated[str, AfterValidator(_session_url)] | None = Field(
        default=None,
        description="Your page for a session, with `{sessionId}`, perhaps `{messageId}`",
    )
    confine_attributes: bool = Field(
        default=False, description="Have IAM deny the functions any text"
    )
    snapshot_url: str | None = Field(default=None, description="The snapshot's bucket or folder")
    sweep_read_units_per_second: float = Field(
        default=USUAL_READ_UNITS,
        ge=1,
        le=1_000_000,
        description="The sweep's read units a second, up to a tenth of the table's capacity",
    )
    feedback_state_table: str | None = Field(
        default=None, description="The table of rollouts and incidents"
    )
    feedback_topic_arn: str | None = Field(
        default=None, pattern=TOPIC_ARN_PATTERN, description="The SNS topic for alarms and messages"
    )
    feedback_console_url: BaseUrl | None = Field(default=None, description="Where messages link to")
    feedback_message_format: MessageFormat = Field(
        default="mail", description="Or `chat`, for Slack and Teams"
    )

    jwt_issuer: SecureUrl | None = Field(
        default=None, description="Exactly the token's `iss`, to sign in with tokens"
    )
    jwt_audience: Annotated[tuple[str, ...], BeforeValidator(_comma_separated)] = Field(
        default=(), description="One or more, comma-separated"
    )
    jwt_jwks_url: SecureUrl | None = Field(
        default=None, description="Only if the issuer does not publish it"
    )
    jwt_cookie_name: str = Field(
        default="access_token", description="A cookie that holds the token"
    )
    jwt_csrf_cookie_name: str = Field(
        default="__Host-bff_csrf", description="Cookie writes repeat it in `X-CSRF-Token`"
    )
    jwt_admin_group: str = Field(
        default="system_admin", description="An admin has it in the groups claim"
    )
    jwt_user_claim: str = Field(default="sub", description="A name, or a dotted path")
    jwt_groups_claim: str | None = Field(
        default=None, description="Otherwise `cognito:groups`, `groups` or `roles`"
    )

    @model_validator(mode="after")
    def _one_way_to_sign_in(self) -> Self:
        if self.host_api_url and self.jwt_issuer:
            raise ValueError("set HOST_API_URL or JWT_ISSUER, not both")
        if bool(self.jwt_issuer) != bool(self.jwt_audience):
            raise ValueError("set JWT_ISSUER and JWT_AUDIENCE together")
        return self

    @property
    def table_name(self) -> str | None:
        """Neither variable outranks the other, because a guess could erase from the wrong table."""
        name, hosts_name = self.feedback_table, self.dynamodb_sessions_metadata_table_name
        if name and hosts_name and name != hosts_name:
            raise InvalidInput(
                f"{TABLE_VARIABLE} is {name}, but {HOSTS_TABLE_VARIABLE} is {hosts_name}. "
                "Unset one of them, or name the table that you mean."
            )
        return name or hosts_name

    @classmethod
    def from_environment(cls, *only: str, **instead: str) -> Self:
        names = map(str.upper, only or cls.model_fields)
        found = {name: value for name in names if (value := os.environ.get(name, "").strip())}
        return cls.model_validate(found | instead)


def table_in_environment() -> str | None:
    return Settings.from_environment(TABLE_VARIABLE, HOSTS_TABLE_VARIABLE).table_name
