"""The service as a stack of its own, on an existing table, with its outputs."""

from typing import Any

from aws_cdk import CfnOutput, CfnParameter, Fn, Stack
from aws_cdk import aws_dynamodb as dynamodb
from constructs import Construct

from .alarm_topic import AlarmTopic
from .service import Service
from .settings import CONSOLE_PATH, TABLE_NAME_PATTERN, DeploySettings


class FeedbackStack(Stack):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        settings: DeploySettings,
        table_name: str | None,
        **stack_props: Any,
    ) -> None:
        stack_props.setdefault("description", "Content-free thumbs, joined to cost")
        super().__init__(scope, name, **stack_props)
        table_name = table_name or self._required("tableName", TABLE_NAME_PATTERN)
        if not (settings.function.jwt_issuer or settings.function.host_api_url):
            host = {"HOST_API_URL": self._required("hostApiUrl", "^https://.+$")}
            settings = settings.model_copy(update={"environment": settings.environment | host})

        # CDK leaves this id out of logical ids, so a deployed stack's resources keep theirs.
        service = Service(self, "Default")
        table = dynamodb.Table.from_table_name(self, "HostTable", table_name)
        service.build(settings, table, AlarmTopic.imported(self, settings), self.stack_name)

        dropped = service.alarms.get("QualityDropped")
        outputs = {
            "ApiUrl": service.api.api_endpoint,
            "ApiId": service.api.api_id,
            "ApiDomainName": Fn.parse_domain_name(service.api.api_endpoint),
            "ConsoleUrl": settings.console_on_site or CONSOLE_PATH,
            "DashboardName": service.dashboard.dashboard_name if service.dashboard else None,
            "SnapshotUrl": service.bucket.s3_url_for_object() if service.bucket else None,
            "AthenaDatabase": service.athena_database,
            "QualityAlarmName": dropped.alarm_name if dropped else None,
            "QualityAlarmArn": dropped.alarm_arn if dropped else None,
            "StateTableName": service.state_table.table_name,
            "RolloutAlarmArn": service.alarms["RolloutFailed"].alarm_arn,
        }
        for output, value in outputs.items():
            if value:
                CfnOutput(self, output, value=value)

    def _required(self, setting: str, pattern: str) -> str:
        """A parameter with no default lets synth pass, and makes deploy stop and name it."""
        description = f"Pass -c {setting}=... to cdk deploy. See docs/reference/settings.md."
        return CfnParameter(
            self, setting, allowed_pattern=pattern, description=description
        ).value_as_string
