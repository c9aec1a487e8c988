"""Logs and metrics. Both hold ids and codes, never bodies, credentials or exception text."""

import os
import sys
import traceback
from enum import StrEnum

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from response_feedback.errors import FeedbackError

NAMESPACE = "ResponseFeedback"
MONITORING_VARIABLE = "FEEDBACK_MONITORING"
SERVICE = os.environ.get("POWERTOOLS_SERVICE_NAME", "response-feedback")

# Lambda collects both streams, and the commands keep standard output for their results.
logger = Logger(service=SERVICE, stream=sys.stderr)


class Metric(StrEnum):
    THUMBS = "Thumbs"
    FAILED_COUNTER_UPDATES = "FailedCounterUpdates"
    SKIPPED_ROWS = "SkippedRows"
    DEGRADED_READS = "DegradedReads"
    STAMPED_THUMBS = "StampedThumbs"
    SNAPSHOT_AGE_HOURS = "SnapshotAgeHours"
    SWEEP_READ_UNITS = "SweepReadUnits"
    DRIFTED_SESSIONS = "DriftedSessions"
    QUALITY_DROPS = "QualityDrops"
    FAILED_ROLLOUTS = "FailedRollouts"


# What lean monitoring's alarms read. CloudWatch bills for any other that is written.
LEAN_METRICS = (Metric.SNAPSHOT_AGE_HOURS, Metric.QUALITY_DROPS, Metric.FAILED_ROLLOUTS)


def count(metric: Metric, amount: int = 1, **dimensions: str) -> None:
    if os.environ.get(MONITORING_VARIABLE) == "lean" and metric not in LEAN_METRICS:
        return
    # Ephemeral, because Metrics shares its buffer between threads.
    metrics = EphemeralMetrics(namespace=NAMESPACE, service=SERVICE)
    for name, value in dimensions.items():
        metrics.add_dimension(name, value)
    metrics.add_metric(metric.value, MetricUnit.Count, amount)
    metrics.flush_metrics()


def degraded(missing: str, cause: str) -> None:
    """Note that a read was answered without one of its parts."""
    logger.warning("Degraded read", missing=missing, cause=cause)
    count(Metric.DEGRADED_READS)


def log_crash(error: Exception) -> None:
    # The exception's own text is left out: it can quote the data that caused it.
    frames = traceback.extract_tb(error.__traceback__)
    logger.error(
        "Unexpected error",
        error=type(error).__name__,
        stack=[f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames],
    )


def cause_of(error: Exception) -> str:
    """For a failure that a read survives. One that was not expected is also logged as a bug."""
    if isinstance(error, FeedbackError):
        return error.detail
    if isinstance(error, TimeoutError):
        return "It took too long."
    log_crash(error)
    return "An unexpected error."
