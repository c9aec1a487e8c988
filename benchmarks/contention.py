"""32 clients click on one session 10,000 times. The counters must end up exact."""

import os
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import urllib3
from boto3.dynamodb.conditions import Key

from benchmarks.rig.dependencies import dynalite
from response_feedback.errors import LaterClick
from response_feedback.observability import logger
from response_feedback_cli.demo.conversations import Conversations
from response_feedback_cli.demo.stand_in_host import stand_in_host
from response_feedback_cli.local.gateway import gateway
from response_feedback_cli.local.server import serving

CLIENTS, OPERATIONS, MESSAGES = 32, 10_000, 16


def click_away(url: str, client: int) -> Counter[int]:
    rng, statuses = random.Random(client), Counter[int]()
    headers = {"authorization": "BFF user-1"}
    connections = urllib3.PoolManager(headers=headers, retries=False, timeout=30)
    for _ in range(client, OPERATIONS, CLIENTS):
        path, value = (
            f"{url}/sessions/s1/messages/{rng.randrange(MESSAGES)}",
            rng.choice([1, -1, 0]),
        )
        body = {"value": value} if value else None
        reply = connections.request("PUT" if value else "DELETE", f"{path}/feedback", json=body)
        statuses[reply.status] += 1
    return statuses


def main() -> int:
    os.environ["POWERTOOLS_METRICS_DISABLED"] = "true"
    logger.setLevel("WARNING")
    with dynalite() as (table, _):
        conversations = Conversations(table)
        conversations.start("user-1", "s1", "Synthetic")
        with serving(stand_in_host(conversations)) as host_url:
            os.environ["HOST_API_URL"] = host_url
            with serving(gateway()) as url, ThreadPoolExecutor(CLIENTS) as clients:
                began = time.perf_counter()
                statuses = sum(
                    clients.map(click_away, [url] * CLIENTS, range(CLIENTS)), Counter[int]()
                )
                took = time.perf_counter() - began
        *thumbs, session = table.query(KeyConditionExpression=Key("PK").eq("USER#user-1"))["Items"]

    values = [thumb.get("value") for thumb in thumbs]  # A withdrawal's marker has none.
    rows, counters = (
        (values.count(1), values.count(-1)),
        (session["thumbsUp"], session["thumbsDown"]),
    )
    print(f"{statuses.total():,} clicks from {CLIENTS} clients in {took:.0f} s: {dict(statuses)}")
    print("Rows: {} up, {} down. Counters: {} up, {} down.".format(*rows, *counters))
    return int(rows != counters or statuses.keys() - {LaterClick.status} != {200, 204})


if __name__ == "__main__":
    sys.exit(main())
