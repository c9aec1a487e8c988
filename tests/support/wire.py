"""Sits between every boto client and the emulator: records calls, and injects what AWS can do.

A fault is a function of the call. It returns a response, raises, or returns None to let the
call go ahead.
"""

import json
import threading
from types import SimpleNamespace

from botocore.exceptions import ConnectTimeoutError, ReadTimeoutError

from tests.support.quick_emulator import answer

ALWAYS = 10**9
_EMPTY_PAGE_KEY = {"PK": {"S": "an empty page"}}


class Crash(BaseException):
    """The function dies. Nothing in it can catch this."""


class Call:
    def __init__(self, request, wire):
        self.request = request
        self.operation = request.headers["X-Amz-Target"].decode().split(".")[1]
        self.parameters = json.loads(request.body)
        self._wire = wire

    @property
    def row(self):
        """The sort key, or the prefix of the sort keys, that the call is about."""
        values = self.parameters.get("ExpressionAttributeValues", {})
        return (self.parameters.get("Key", {}).get("SK") or values.get(":prefix", {})).get("S", "")

    @property
    def is_write(self):
        return self.operation in ("UpdateItem", "DeleteItem", "PutItem")

    def send(self, **changes):
        self.request.body = json.dumps(self.parameters | changes).encode()
        self.request.headers["Content-Length"] = str(len(self.request.body))
        response = self._wire.emulator.send(self.request)
        if response.status_code == 200:
            self._wire.on_landed(self, json.loads(response.content))
        return response


class Wire:
    def __init__(self, emulator):
        self.emulator = emulator
        self._lock = threading.Lock()
        self.reset()

    def reset(self):
        self.calls = []
        self.on_landed = lambda call, answer: None
        self._rules = []

    def inject(self, fault, operation=None, row="", *, times=1):
        self._rules.append(SimpleNamespace(fault=fault, operation=operation, row=row, left=times))

    def operations(self):
        return [call.operation for call in self.calls]

    def made(self, operation):
        """The parameters of each call of that kind."""
        return [call.parameters for call in self.calls if call.operation == operation]

    def __call__(self, request, **_):
        call = Call(request, self)
        with self._lock:
            self.calls.append(call)
            if call.parameters.get("ExclusiveStartKey") == _EMPTY_PAGE_KEY:
                del call.parameters["ExclusiveStartKey"]
                rule = None
            elif rule := next((rule for rule in self._rules if _applies(rule, call)), None):
                rule.left -= 1
        return (rule and rule.fault(call)) or call.send()


def _applies(rule, call):
    return rule.left and rule.operation in (None, call.operation) and call.row.startswith(rule.row)


def throttled(call):
    return answer(400, {"__type": "ProvisionedThroughputExceededException"})


def denied(call):
    return answer(400, {"__type": "AccessDeniedException"})


def unreachable(call):
    raise ConnectTimeoutError(endpoint_url=call.request.url)


def reply_lost(call):
    call.send()
    raise ReadTimeoutError(endpoint_url=call.request.url)


def lands_then_500(call):
    call.send()
    return answer(500, {"__type": "InternalServerError"})


def crash(call):
    raise Crash


def empty_page(call):
    if call.operation == "Query" and "ExclusiveStartKey" not in call.parameters:
        return answer(200, {"Items": [], "LastEvaluatedKey": _EMPTY_PAGE_KEY})
    return None


def small_pages(call):
    return call.send(Limit=2)


def costing(units):
    return lambda call: answer(
        200, json.loads(call.send().content) | {"ConsumedCapacity": {"CapacityUnits": units}}
    )


def described_as(**description):
    """The table's own description, with another way of paying for it."""

    def fault(call):
        table = json.loads(call.send().content)["Table"]
        del table["BillingModeSummary"]
        return answer(200, {"Table": table | description})

    return fault


def provisioned(read_units):
    return described_as(ProvisionedThroughput={"ReadCapacityUnits": read_units})


def first(action):
    """Let something else happen just before the call."""

    def fault(call):
        action()

    return fault
