"""The floor: one DuckDB query that sums a snapshot's files, with no users and no statistics."""

import json
from collections.abc import Sequence

import duckdb

SUMS = """
SELECT count(*), count(thumb), count_if(thumb = -1), count_if(copied), sum(cost_usd)
FROM read_parquet($files)
GROUP BY model, turn_class, agent, app_version, agent_switched, calls_since_compaction
"""


def main(arguments: Sequence[str]) -> int:
    (files,) = arguments
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("SET enable_progress_bar = false")
        groups = connection.execute(SUMS, {"files": files}).fetchall()
    print(json.dumps({"answers": sum(group[0] for group in groups)}))
    return 0
