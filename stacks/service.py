"""The service: an HTTP API, the jobs' functions, their schedules and their alarms, on one table."""

from datetime import timedelta

from aws_cdk import Duration, Size, Stack
from aws_cdk import aws_apigatewayv2 as apigw
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_events as events
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_s3 as s3
from aws_cdk.aws_events_targets import LambdaFunction
from constructs import Construct

from response_feedback.jobs import (
    GET_CONSOLE,
    JOBS,
    NOT_BESIDE_THE_HOST,
    WATCH_QUALITY,
    Route,
    Schedule,
    SnapshotUse,
    StateUse,
)
from response_feedback.observability import MONITORING_VARIABLE
from response_feedback.settings import TABLE_VARIABLE
from response_feedback.table.keys import INCIDENTS, ROLLOUTS

from .alarm_topic import AlarmTopic, let_alarms_publish
from .api import FeedbackApi
from .function import FeedbackFunction
from .host_table import HostTable
from .layer import SharedLayer, duckdb_layer, prices_layer
from .monitoring import Monitoring
from .settings import NO_DATABASE, DeploySettings
from .snapshot import Snapshot
from .state import State, let_tell

DISK_FOR_A_SNAPSHOT = Size.gibibytes(2)
LAMBDAS_OLDEST_EVENT = timedelta(hours=6)


class Service(Construct):
    """What the construct and the stack both are. Each calls `build` once it has its table."""

    table: dynamodb.ITable
    state_table: dynamodb.ITable
    api: apigw.HttpApi
    functions: dict[str, lambda_.Function]  # By handler, such as "put_thumb".
    alarms: dict[str, cloudwatch.Alarm]  # By their names in the runbook.
    dashboard: cloudwatch.Dashboard | None  # None with lean monitoring.
    bucket: s3.Bucket | None  # The snapshot's. None if that is turned off.
    athena_database: str | None

    def build(
        self,
        settings: DeploySettings,
        table: dynamodb.ITable,
        alarm_topic: AlarmTopic | None,
        service_name: str,
    ) -> None:
        """`service_name` keeps its metrics and its Athena database apart from another's."""
        self.table = table
        self._access = HostTable(
            Stack.of(self),
            name=table.table_name,
            arn=table.table_arn,
            key_arn=settings.table_key_arn,
            is_confined=settings.function.confine_attributes,
            own_paths=settings.function.feedback_dimensions.values(),
        )
        uses_jwt = settings.function.jwt_issuer is not None
        self._layer = SharedLayer(
            self, "Layer", architecture=settings.architecture, with_jwt=uses_jwt
        )
        self._duckdb = duckdb_layer(self, settings.architecture)
        self._prices = prices_layer(self, settings.architecture)
        self._snapshot = self.bucket = self.athena_database = None
        if settings.all_answers:
            if settings.athena_database != NO_DATABASE:
                usual_name = service_name.lower().replace("-", "_")
                self.athena_database = settings.athena_database or usual_name
            self._snapshot = Snapshot(
                self, "Snapshot", database=self.athena_database, is_lasting=not settings.sandbox
            )
            self.bucket = self._snapshot.bucket

        jobs = [job for job in JOBS if self._snapshot or job.snapshot is not SnapshotUse.WRITES]
        if not settings.quality_watch:
            jobs.remove(WATCH_QUALITY)
        if not uses_jwt:
            jobs = [job for job in jobs if job not in NOT_BESIDE_THE_HOST]
        environment = settings.environment | {
            TABLE_VARIABLE: table.table_name,
            "POWERTOOLS_SERVICE_NAME": service_name,
        }
        if is_lean := settings.monitoring == "lean":
            environment[MONITORING_VARIABLE] = "lean"
        self.functions = {
            handler: self._function([job for job in jobs if job.function == handler], environment)
            for handler in dict.fromkeys(job.function for job in jobs)
        }
        self._api = FeedbackApi(
            self,
            "Api",
            functions=self.functions,
            allowed_origins=settings.function.allowed_origins,
            requests_per_second=settings.requests_per_second,
            message_requests_per_second=settings.message_requests_per_second,
            answer_requests_per_second=settings.answer_requests_per_second,
        )
        self.api = self._api.http_api

        self._add_state(settings, jobs)
        rules = {job: self._run_on(job) for job in jobs if isinstance(job, Schedule)}
        if alarm_topic:
            let_alarms_publish(self, alarm_topic)
        monitoring = Monitoring(
            self,
            "Monitoring",
            api=self.api,
            functions=self.functions,
            rules=rules,
            topic=alarm_topic.topic if alarm_topic else None,
            service_name=service_name,
            is_lean=is_lean,
        )
        self.alarms, self.dashboard = monitoring.alarms, monitoring.dashboard

    def _add_state(self, settings: DeploySettings, jobs: list[Route | Schedule]) -> None:
        self._state = State(self, is_lasting=not settings.sandbox)
        self.state_table = self._state.table
        console_url = settings.console_on_site
        if settings.function.jwt_issuer:
            console_url = console_url or self.api.api_endpoint + GET_CONSOLE.path
        for handler, function in self.functions.items():
            uses = {job.state for job in jobs if job.function == handler}
            if StateUse.WRITES in uses:
                self._state.let_change(function)
                let_tell(function, settings, console_url)
            elif StateUse.READS in uses:
                self._state.let_read(function, ROLLOUTS)
            elif StateUse.READS_INCIDENTS in uses:
                self._state.let_read(function, INCIDENTS)

    def _function(self, jobs: list[Route | Schedule], shared: dict[str, str]) -> lambda_.Function:
        uses = {job.snapshot for job in jobs} - {SnapshotUse.NONE}
        analyses = any(job.analyses for job in jobs)
        environment = dict(shared)
        if not any(job.uses_own_dimensions for job in jobs):
            environment.pop("FEEDBACK_DIMENSIONS", None)
        if not analyses:
            environment.pop("FEEDBACK_TIME_ZONE", None)
        function = FeedbackFunction(
            self,
            jobs[0].function,
            layer=self._layer,
            table=self._access,
            environment=environment,
            memory_mb=max(job.memory_mb for job in jobs),
            timeout=_duration(max(job.timeout for job in jobs)),
            disk=DISK_FOR_A_SNAPSHOT if self._snapshot and uses else None,
        ).function
        if analyses or SnapshotUse.WRITES in uses:
            function.add_layers(self._duckdb)
        if any(isinstance(job, Route) and job.prices for job in jobs):
            function.add_layers(self._prices)
        if self._snapshot and uses:
            self._snapshot.give_to(function, may_write=SnapshotUse.WRITES in uses)
        return function

    def _run_on(self, schedule: Schedule) -> events.Rule:
        """Never retried, and never started so late that it could overlap the next run."""
        function = self.functions[schedule.function]
        latest_start = schedule.every - schedule.timeout - timedelta(minutes=1)
        function.configure_async_invoke(
            retry_attempts=0, max_event_age=_duration(min(latest_start, LAMBDAS_OLDEST_EVENT))
        )
        return events.Rule(
            self,
            f"{schedule.name}Schedule",
            schedule=events.Schedule.rate(_duration(schedule.every)),
            targets=[LambdaFunction(function, retry_attempts=0)],
        )


def _duration(length: timedelta) -> Duration:
    return Duration.seconds(length.total_seconds())
