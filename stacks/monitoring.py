"""The dashboard and the alarms. docs/runbook.md says what to do about each."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import cast

from aws_cdk import Duration
from aws_cdk import aws_apigatewayv2 as apigw
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_events as events
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sns as sns
from aws_cdk.aws_cloudwatch_actions import SnsAction
from constructs import Construct

from response_feedback.jobs import (
    STAMP_THUMBS,
    STEP_ROLLOUTS,
    SWEEP_TABLE,
    WATCH_QUALITY,
    Schedule,
)
from response_feedback.observability import NAMESPACE, Metric
from response_feedback.snapshot.manifest import STALE_AFTER
from response_feedback.thumbs.thumb import REASONS

WARM_UP_PERIODS = 4


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        api: apigw.HttpApi,
        functions: Mapping[str, lambda_.IFunction],
        rules: Mapping[Schedule, events.Rule],
        topic: sns.ITopic | None,
        service_name: str,
        is_lean: bool,
    ) -> None:
        super().__init__(scope, name)
        self._service_name = service_name
        self._topic, self._functions, self._rules = topic, functions, rules
        self._age = self._highest(Metric.SNAPSHOT_AGE_HOURS, SWEEP_TABLE)
        self._drops = self._highest(Metric.QUALITY_DROPS, WATCH_QUALITY)
        self._failed_rollouts = self._highest(Metric.FAILED_ROLLOUTS, STEP_ROLLOUTS)
        alarms = [
            self._alarm(
                "ServerErrors", api.metric_server_error(), 5, "Requests are failing with 5xx."
            ),
            *([] if is_lean else self._of_faults()),
            *self._of_schedules(is_lean),
        ]
        self.alarms = {alarm.node.id: alarm for alarm in alarms}
        self.dashboard = None if is_lean else self._dashboard(api, alarms)

    def _of_faults(self) -> Iterator[cloudwatch.Alarm]:
        yield self._alarm(
            "FailedCounterUpdates",
            self._ours(Metric.FAILED_COUNTER_UPDATES),
            1,
            "A thumb was stored but its session's counters may not have moved.",
        )
        yield self._alarm(
            "DegradedReads",
            self._ours(Metric.DEGRADED_READS),
            5,
            "Reads are being answered without one of their parts.",
        )
        for schedule in self._rules:
            # Two failures in four runs: the next good run makes up for a single one.
            period = Duration.seconds(4 * schedule.every.total_seconds())
            errors = self._functions[schedule.function].metric_errors(period=period)
            yield self._alarm(schedule.alarm, errors, 2, schedule.alarm_means)

    def _of_schedules(self, is_lean: bool) -> Iterator[cloudwatch.Alarm]:
        """What each finds, and that it has gone silent."""
        if not is_lean:
            meaning = "Stamping has not run for an hour."
            yield self._stopped("StampingStopped", STAMP_THUMBS, meaning, is_lean)
        if SWEEP_TABLE.function in self._functions:
            yield self._alarm(
                "SnapshotStale",
                self._age,
                STALE_AFTER // timedelta(hours=1),
                "The snapshot is stale, or the sweep has not run for an hour.",
                silence_of=SWEEP_TABLE,
            )
        if WATCH_QUALITY.function in self._functions:
            yield self._alarm(
                "QualityDropped",
                self._drops,
                1,
                "An incident is open: answers are worse than those of the weeks before.",
                tells_topic=False,  # The watch does, in words that say what dropped.
            )
            meaning = "The watch has not checked for hours."
            yield self._stopped("WatchStopped", WATCH_QUALITY, meaning, is_lean)
        if STEP_ROLLOUTS.function in self._functions:
            meaning = "No rollout has been checked for an hour."
            yield self._stopped("RolloutStepStopped", STEP_ROLLOUTS, meaning, is_lean)
            yield self._alarm(
                "RolloutFailed",
                self._failed_rollouts,
                1,
                "A rollout whose arms something else assigns should be rolled back.",
                tells_topic=False,  # The step does, with the cause.
            )

    def _stopped(
        self, name: str, schedule: Schedule, meaning: str, is_lean: bool
    ) -> cloudwatch.Alarm:
        function, period = self._functions[schedule.function], _period_of(schedule)
        runs = function.metric_invocations(period=period)
        # Lean monitoring has no alarm on failed runs, so those count as silence.
        good_runs = cloudwatch.MathExpression(
            expression="runs - errors",
            using_metrics={"runs": runs, "errors": function.metric_errors(period=period)},
            period=period,
        )
        return self._alarm(
            name,
            good_runs if is_lean else runs,
            1,
            meaning,
            silence_of=schedule,
            when=cloudwatch.ComparisonOperator.LESS_THAN_THRESHOLD,
        )

    def _dashboard(
        self, api: apigw.HttpApi, alarms: list[cloudwatch.Alarm]
    ) -> cloudwatch.Dashboard:
        def graph(title: str, *metrics: cloudwatch.IMetric) -> cloudwatch.GraphWidget:
            return cloudwatch.GraphWidget(title=title, left=list(metrics), width=8)

        def thumbs(value: str) -> list[cloudwatch.Metric]:
            reasons = ("none", *REASONS)
            return [self._ours(Metric.THUMBS, one, value=value, reason=one) for one in reasons]

        each = self._functions.items()
        trouble = (Metric.FAILED_COUNTER_UPDATES, Metric.DEGRADED_READS, Metric.SKIPPED_ROWS)
        dashboard = cloudwatch.Dashboard(self, "Dashboard")
        dashboard.add_widgets(cloudwatch.AlarmStatusWidget(alarms=alarms, width=24))
        dashboard.add_widgets(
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
        if WATCH_QUALITY.function in self._functions:
            dashboard.add_widgets(graph("Incidents that raise the alarm", self._drops))
        if STEP_ROLLOUTS.function in self._functions:
            dashboard.add_widgets(graph("Followed rollouts that failed", self._failed_rollouts))
        if SWEEP_TABLE.function in self._functions:
            dashboard.add_widgets(
                graph("Snapshot age, hours", self._age),
                graph("Sweep's read units", self._ours(Metric.SWEEP_READ_UNITS)),
                graph("Sessions whose counters drifted", self._ours(Metric.DRIFTED_SESSIONS)),
            )
        return dashboard

    def _highest(self, metric: Metric, schedule: Schedule) -> cloudwatch.Metric:
        return self._ours(metric).with_(statistic="Maximum", period=_period_of(schedule))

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
        metric: cloudwatch.Metric | cloudwatch.MathExpression,
        threshold: int,
        meaning: str,
        silence_of: Schedule | None = None,
        tells_topic: bool = True,
        when: cloudwatch.ComparisonOperator | None = None,
    ) -> cloudwatch.Alarm:
        """Only an alarm on silence is ever in INSUFFICIENT_DATA, and only while it is new.

        AppConfig rolls a deployment back on that state, so those that it may watch never enter it.
        """
        silence = cloudwatch.TreatMissingData
        alarm = metric.create_alarm(
            self,
            name,
            alarm_description=f"{meaning} See {name} in docs/runbook.md.",
            threshold=threshold,
            comparison_operator=when,
            # CloudWatch looks about two periods further back before it takes data for missing.
            # So two periods of 15 minutes are an hour of silence, where one of an hour is three.
            evaluation_periods=2 if silence_of else 1,
            treat_missing_data=silence.BREACHING if silence_of else silence.NOT_BREACHING,
        )
        if silence_of:
            self._wait_for_first_runs(alarm, silence_of)
        if self._topic and tells_topic:
            alarm.add_alarm_action(SnsAction(self._topic))
        return alarm

    def _wait_for_first_runs(self, alarm: cloudwatch.Alarm, schedule: Schedule) -> None:
        """A new schedule has no runs yet, and a sweep reports only at the end of its first.

        The wait runs out by the clock, so a schedule that never runs still raises the alarm.
        """
        resource = cast(cloudwatch.CfnAlarm, alarm.node.default_child)
        resource.warm_up_configuration = cloudwatch.CfnAlarm.WarmUpConfigurationProperty(
            warm_up_period_duration_in_minutes=WARM_UP_PERIODS * _period_of(schedule).to_minutes()
        )
        # It starts when the alarm is made, so a slow deploy must not use it up.
        alarm.node.add_dependency(self._rules[schedule])


def _period_of(schedule: Schedule) -> Duration:
    return Duration.seconds(schedule.every.total_seconds())
