"""One Lambda function, with its own role, log group and handler file."""

from collections.abc import Mapping

from aws_cdk import Duration, RemovalPolicy, Size
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from constructs import Construct

from response_feedback.jobs import JOBS

from .bundling import HANDLERS
from .host_table import HostTable
from .layer import RUNTIME, SharedLayer
from .nag import accept_dependency_on_role, acknowledge


def log_group(scope: Construct, name: str, *, called: str | None = None) -> logs.LogGroup:
    return logs.LogGroup(
        scope,
        name,
        log_group_name=called,
        retention=logs.RetentionDays.ONE_MONTH,
        removal_policy=RemovalPolicy.DESTROY,
    )


class FeedbackFunction(Construct):
    def __init__(
        self,
        scope: Construct,
        handler: str,
        *,
        layer: SharedLayer,
        table: HostTable,
        environment: Mapping[str, str],
        memory_mb: int,
        timeout: Duration,
        disk: Size | None = None,
    ) -> None:
        super().__init__(scope, handler.title().replace("_", ""))
        own_logs = log_group(self, "Logs")
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        own_logs.grant_write(role)
        calls = [call for job in JOBS if job.function == handler for call in job.table_calls]
        for statement in table.statements(calls):
            role.add_to_policy(statement)
        self.function = lambda_.Function(
            self,
            "Function",
            runtime=RUNTIME,
            architecture=layer.architecture,
            layers=[layer.version],
            code=lambda_.Code.from_asset(str(HANDLERS), exclude=["*", f"!{handler}.py"]),
            handler=f"{handler}.lambda_handler",
            role=role,
            log_group=own_logs,
            # pydantic would otherwise read every package's metadata at each cold start.
            environment={**environment, "PYDANTIC_DISABLE_PLUGINS": "__all__"},
            memory_size=memory_mb,
            timeout=timeout,
            ephemeral_storage_size=disk,
        )
        accept_dependency_on_role(self.function.node.default_child)
        acknowledge(
            self.function,
            "L1",
            "The layer's wheels and bytecode are built for Python 3.13, supported until 2029.",
        )
