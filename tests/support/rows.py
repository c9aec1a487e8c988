"""The table as the host sees it: plain rows, written and read without our code."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from response_feedback_cli.demo import host_rows


def ago(**length):
    return datetime.now(UTC) - timedelta(**length)


def a_completed_week():
    """A moment on the Sunday before today."""
    sunday = ago(days=datetime.now(UTC).isoweekday())
    return sunday.replace(hour=12, minute=0, second=0, microsecond=0)


def judged(**scores):
    """What the host's judge adds to a thumb."""
    given = {name: {"value": Decimal(str(score)), "n": 1} for name, score in scores.items()}
    evaluation = {"reason": "wrong", "evaluators": list(scores), "scores": given}
    return {"evaluation": evaluation, "evaluatedAt": ago(hours=1).isoformat()}


class HostTable:
    def __init__(self, resource, state=None):
        self.resource = resource
        self.state = state
        self._costs_added = 0

    def add(self, row):
        """An attribute set to None is left out."""
        row = {name: value for name, value in row.items() if value is not None}
        self.resource.put_item(Item=row)
        return row

    def add_session(self, session="s1", user="user-1", **attributes):
        return self.add(host_rows.session_row(user, session, ago(days=2), **attributes))

    def add_cost(self, message=3, turn=None, *, session="s1", user="user-1", at=None, **attributes):
        """Unless `at` says otherwise, each row is later than the one before."""
        self._costs_added += 1
        at = at or ago(hours=5) + timedelta(seconds=self._costs_added)
        if isinstance(attributes.get("cost"), float):
            attributes["cost"] = host_rows.dollars(attributes["cost"])
        attributes = {"messageId": message} | host_rows.document_fields(turn) | attributes
        return self.add(host_rows.cost_row(user, session, at, **attributes))

    def add_turn(self, first_index, *costs, at=None, each=(), **on_every_row):
        """As the host does: rows 2 apart, written together, and a duration on the last."""
        at = at or ago(hours=5) + timedelta(minutes=self._costs_added)
        rows = []
        for number, cost in enumerate(costs):
            attributes = on_every_row | (each[number] if each else {})
            if number == len(costs) - 1:
                attributes["turnDurationMs"] = 9000
            written_at = at + timedelta(milliseconds=20 * number)
            index = first_index + 2 * number
            rows.append(self.add_cost(index, at=written_at, cost=cost, **attributes))
        return rows

    def add_thumb(self, message=3, thumb=1, *, session="s1", user="user-1", at=None, **attributes):
        row = host_rows.thumb_row(user, session, message, thumb, at or ago(hours=2))
        return self.add(row | attributes)

    def add_signal(self, message=3, kind="copy", *, session="s1", user="user-1", at=None):
        return self.add(host_rows.signal_row(user, session, message, kind, at or ago(hours=2)))

    def rows(self, prefix=""):
        found = self.resource.scan(ConsistentRead=True)["Items"]
        return sorted(
            (row for row in found if row["SK"].startswith(prefix)),
            key=lambda row: (row["PK"], row["SK"]),
        )

    def remove(self, row):
        self.resource.delete_item(Key={"PK": row["PK"], "SK": row["SK"]})

    def session(self, session="s1", user="user-1"):
        (row,) = (r for r in self.rows("S") if (r["sessionId"], r["userId"]) == (session, user))
        return row

    def counts(self, session="s1", user="user-1"):
        row = self.session(session, user)
        return (row["thumbsUp"], row["thumbsDown"]) if "thumbsUp" in row else None

    def move_session(self, sort_key, session="s1", user="user-1"):
        """As the host does: copy, put, delete."""
        row = self.session(session, user)
        self.add(row | {"SK": sort_key})
        self.remove(row)

    def add_incident(self):
        """Number 1, which is open."""
        at = ago(hours=9).isoformat()
        incident = {"id": 1, "kind": "silence", "start": at, "opened_at": at, "usual_thumbs": 40}
        body = json.dumps({"incidents": [incident], "last_id": 1})
        row = {"PK": "INCIDENTS", "SK": "NAME#incidents", "format": 1, "revision": "r"}
        self.state.put_item(Item=row | {"body": body})

    def add_rated(self, name, *, up=0, down=0, at=None, reason=None, **cost_row):
        """One answer and its thumb from each of `up + down` users."""
        at = at or ago(hours=5)
        for number, value in enumerate([1] * up + [-1] * down):
            who = {"user": f"rater-{name}-{number}", "session": name, "at": at}
            self.add_cost(1, **who, **cost_row)
            self.add_thumb(1, value, reason=reason, **who)
