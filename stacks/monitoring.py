"""The dashboard and the alarms. docs/runbook.md says what to do about each."""

from collections.abc import Mapping
from datetime import timedelta

from aws_cdk import Duration, Stack
from aws_cdk import aws_apigatewayv2 as apigw
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sns as sns
from aws_cdk.aws_cloudwatch_actions import SnsAction
from constructs import Construct

from response_feedback.jobs import (
    SCHEDULES,
    STAMP_THUMBS,
    STEP_ROLLOUTS,
    SWEEP_TABLE,
    WATCH_QUALITY,
)
from response_feedback.observability import NAMESPACE, Metric
from response_feedback.snapshot.manifest import STALE_AFTER
from response_feedback.thumbs.thumb import REASONS


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        api: apigw.HttpApi,
        functions: Mapping[str, lambda_.IFunction],
        stamper: lambda_.IFunction | None = None,
        topic_arn: str | None,
        service_name: str | None = None,
    ) -> None:
        """`stamper` is needed only if `functions` lacks it."""
        super().__init__(scope, name)
        self._service_name = service_name or Stack.of(self).stack_name
        if stamper:
            functions = {**functions, STAMP_THUMBS.function: stamper}
        self._topic = sns.Topic.from_topic_arn(self, "Topic", topic_arn) if topic_arn else None
        alarms = [
            self._alarm(
                "ServerErrors", api.metric_server_error(), 5, "Requests are failing with 5xx."
            ),
            self._alarm(
                "FailedCounterUpdates",
                self._ours(Metric.FAILED_COUNTER_UPDATES),
                1,
                "A thumb was stored but its session's counters may not have moved.",
            ),
            self._alarm(
                "DegradedReads",
                self._ours(Metric.DEGRADED_READS),
                5,
                "Reads are being answered without one of their parts.",
            ),
        ]
        for schedule in (one for one in SCHEDULES if one.function in functions):
            # Two failures in four runs: the next good run makes up for a single one.
            period = Duration.seconds(4 * schedule.every.total_seconds())
            errors = functions[schedule.function].metric_errors(period=period)
            alarms.append(self._alarm(schedule.alarm, errors, 2, schedule.alarm_means))
        sweeps = SWEEP_TABLE.function in functions
        age = self._ours(Metric.SNAPSHOT_AGE_HOURS).with_(
            statistic="Maximum", period=Duration.seconds(SWEEP_TABLE.every.total_seconds())
        )
        if sweeps:
            alarms.append(
                self._alarm(
                    "SnapshotStale",
                    age,
                    STALE_AFTER // timedelta(hours=1),
                    "The snapshot is stale, or the sweep has not run for an hour.",
                    silence_is_bad=True,
                )
            )
        drops = self._ours(Metric.QUALITY_DROPS).with_(
            statistic="Maximum", period=Duration.hours(1)
        )
        quality_dropped = None
        if WATCH_QUALITY.function in functions:
            quality_dropped = self._alarm(
                "QualityDropped",
                drops,
                1,
                "An incident is open: answers are worse than those of the weeks before.",
                tells_topic=False,  # The watch does, in words that say what dropped.
            )
            alarms.append(quality_dropped)
        failed_rollouts = self._ours(Metric.FAILED_ROLLOUTS).with_(
            statistic="Maximum", period=Duration.seconds(STEP_ROLLOUTS.every.total_seconds())
        )
        if step := functions.get(STEP_ROLLOUTS.function):
            alarms += self._of_rollouts(step, failed_rollouts)

        self.alarms = {alarm.node.id: alarm for alarm in alarms}

        def graph(title: str, *metrics: cloudwatch.IMetric) -> cloudwatch.GraphWidget:
            return cloudwatch.GraphWidget(title=title, left=list(metrics), width=8)

        def thumbs(value: str) -> list[cloudwatch.Metric]:
            reasons = ("none", *REASONS)
            return [self._ours(Metric.THUMBS, one, value=value, reason=one) for one in reasons]

        each = functions.items()
        trouble = (Metric.FAILED_COUNTER_UPDATES, Metric.DEGRADED_READS, Metric.SKIPPED_ROWS)
        self.dashboard = cloudwatch.Dashboard(self, "Dashboard")
        self.dashboard.add_widgets(cloudwatch.AlarmStatusWidget(alarms=alarms, width=24))
        self.dashboard.add_widgets(
            graph(
                "Requests", api.metric_count(), api.metric_client_error(), api.metric_server_error()
            ),
            graph("Latency", *(api.metric_latency(statistic=at) for at in ("p50", "p99"))),
            graph("Trouble", *map(self._ours, trouble)),
            graph("Up, by reason", *thumbs("up")),
            graph("Down, by reason", *thumbs("down")),
            graph("Stamped thumbs", self._ours(Metric.STAMPED_THUMBS)),
            graph("Function errors", *(f.metric_errors(label=job) for job, f in each)),
            graph("Function throttles", *(f.metric_throttles(label=job) for job, f in each)),
            graph(
                "Duration, p99", *(f.metric_duration(label=job, statistic="p99") for job, f in each)
            ),
        )
        if quality_dropped:
            self.dashboard.add_widgets(graph("Open incidents", drops))
        if step:
            self.dashboard.add_widgets(graph("Followed rollouts that failed", failed_rollouts))
        if sweeps:
            self.dashboard.add_widgets(
                graph("Snapshot age, hours", age),
                graph("Sweep's read units", self._ours(Metric.SWEEP_READ_UNITS)),
                graph("Sessions whose counters drifted", self._ours(Metric.DRIFTED_SESSIONS)),
            )

    def _of_rollouts(
        self, step: lambda_.IFunction, failed: cloudwatch.Metric
    ) -> list[cloudwatch.Alarm]:
        return [
            self._alarm(
                "RolloutStepStopped",
                step.metric_invocations(period=failed.period),
                1,
                "No rollout has been checked for an hour.",
                silence_is_bad=True,
                when=cloudwatch.ComparisonOperator.LESS_THAN_THRESHOLD,
            ),
            self._alarm(
                "RolloutFailed",
                failed,
                1,
                "A rollout whose arms something else assigns should be rolled back.",
                tells_topic=False,  # The step does, with the cause.
            ),
        ]

    def _ours(
        self, metric: Metric, label: str | None = None, **dimensions: str
    ) -> cloudwatch.Metric:
        return cloudwatch.Metric(
            namespace=NAMESPACE,
            metric_name=metric.value,
            dimensions_map={"service": self._service_name, **dimensions},
            statistic="Sum",
            label=label,
        )

    def _alarm(
        self,
        name: str,
        metric: cloudwatch.Metric,
        threshold: int,
        meaning: str,
        silence_is_bad: bool = False,
        tells_topic: bool = True,
        when: cloudwatch.ComparisonOperator | None = None,
    ) -> cloudwatch.Alarm:
        """None is ever left in INSUFFICIENT_DATA, on which AppConfig rolls a deployment back."""
        silence = cloudwatch.TreatMissingData
        alarm = metric.create_alarm(
            self,
            name,
            alarm_description=f"{meaning} See {name} in docs/runbook.md.",
            threshold=threshold,
            comparison_operator=when,
            # CloudWatch looks about two periods further back before it takes data for missing.
            # So two periods of 15 minutes are an hour of silence, where one of an hour is three.
            evaluation_periods=2 if silence_is_bad else 1,
            treat_missing_data=silence.BREACHING if silence_is_bad else silence.NOT_BREACHING,
        )
        if self._topic and tells_topic:
            alarm.add_alarm_action(SnsAction(self._topic))
        return alarm
