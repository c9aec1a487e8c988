"""The peer of a decision: tea-tasting's four ratio metrics by user, on a snapshot's files."""

import json
from collections.abc import Sequence

import duckdb
import tea_tasting as tt  # type: ignore[import-untyped]

# tea-tasting takes one row for each user and variant. Given a lazy relation, it leaves all the
# sums to the database, as its guide to data backends recommends.
BY_USER = """
SELECT model AS variant, count(*) AS answers, count(thumb) AS thumbs,
    count(*) FILTER (thumb = -1) AS down,
    count(*) FILTER (outcome = 'error') AS failed,
    count(*) FILTER (tool_errors > 0) AS with_tool_errors,
    sum(cost_usd) AS dollars
FROM read_parquet('{files}')
WHERE model IN ('{control}', '{candidate}')
GROUP BY rater, model
"""


def main(arguments: Sequence[str]) -> int:
    files, control, candidate = (text.replace("'", "''") for text in arguments)
    experiment = tt.Experiment(
        down=tt.RatioOfMeans("down", "thumbs"),
        failed=tt.RatioOfMeans("failed", "answers"),
        toolErrors=tt.RatioOfMeans("with_tool_errors", "answers"),
        cost=tt.RatioOfMeans("dollars", "answers"),
    )
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("SET enable_progress_bar = false")
        users = connection.sql(BY_USER.format(files=files, control=control, candidate=candidate))
        result = experiment.analyze(users, control=control)
    print(json.dumps({row["metric"]: row["treatment"] for row in result.to_dicts()}))
    return 0
