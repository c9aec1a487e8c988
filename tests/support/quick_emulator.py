"""The emulator, with a short cut for the calls that tests make by the thousand.

moto's own code still judges and answers each call. The short cut leaves out HTTP and moto's
general serializer, which cost more than the call itself. Other processes come by HTTP.
"""

import json
import pickle
import threading
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import lru_cache
from types import SimpleNamespace
from unittest import mock

from botocore import xform_name
from botocore.awsrequest import AWSResponse
from botocore.httpsession import URLLib3Session

from response_feedback_cli.local.dynamodb import REGION, emulated_dynamodb

_BY_THE_THOUSAND = {
    *("GetItem", "PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "Query", "Scan"),
    *("CreateTable", "DeleteTable"),
}


def answer(status, body):
    raw = SimpleNamespace(stream=lambda: [json.dumps(body, default=datetime.timestamp).encode()])
    return AWSResponse("", status, {}, raw)


class QuickEmulator:
    def __init__(self):
        self._url = None
        self._http = URLLib3Session(max_pool_connections=32)
        self._one_at_a_time = threading.Lock()

    @contextmanager
    def running(self):
        with _less_repeated_work(), emulated_dynamodb(self._taking_turns) as self._url:
            yield self._url

    def send(self, request, **_):
        """A request for any other address goes there."""
        operation = request.headers["X-Amz-Target"].decode().split(".")[1]
        if request.url == f"{self._url}/" and operation in _BY_THE_THOUSAND:
            reply = self._straight_from_moto(operation, json.loads(request.body))
            if reply is not None:
                return answer(200, reply)
        return self._http.send(request)

    def forget_deleted_rows(self):
        """moto keeps every row for its dashboard, which makes collecting garbage take seconds."""
        from moto.core.model_instances import reset_model_data  # Slow to import.

        reset_model_data()

    def _straight_from_moto(self, operation, parameters):
        """None if moto refuses. A refused call changes nothing, so HTTP can fetch the error."""
        from moto.core.exceptions import JsonRESTError, ServiceException  # Slow to import.
        from moto.core.models import DEFAULT_ACCOUNT_ID
        from moto.dynamodb.responses import DynamoHandler

        handler = DynamoHandler()
        handler.body, handler.current_account, handler.region = (
            parameters,
            DEFAULT_ACCOUNT_ID,
            REGION,
        )
        with self._one_at_a_time:
            try:
                result = getattr(handler, xform_name(operation))().result
            except (JsonRESTError, ServiceException):
                return None
        return {name: value for name, value in result.items() if value is not None}

    def _taking_turns(self, moto):
        def app(environ, start_response):
            with self._one_at_a_time:
                return list(moto(environ, start_response))

        return app


@contextmanager
def _less_repeated_work():
    from moto.dynamodb.models.dynamo_type import Item  # Slow to import.
    from moto.dynamodb.parsing.ast_nodes import DepthFirstTraverser
    from moto.dynamodb.parsing.expressions import UpdateExpressionParser
    from moto.dynamodb.parsing.reserved_keywords import ReservedKeywords
    from moto.dynamodb.parsing.validators import ActionCountValidator

    project, kinds_of_node = Item.project, DepthFirstTraverser.nodes_to_be_processed
    parse, count_clauses = UpdateExpressionParser.make, ActionCountValidator().traverse

    def project_converted_once(item, paths):
        """moto converts the whole row anew for each attribute that a read names."""
        converted = item.to_regular_json()
        keys = {"hash_key": item.hash_key, "range_key": item.range_key}
        return project(SimpleNamespace(to_regular_json=lambda: converted, **keys), paths)

    with ExitStack() as patches:
        for owner, name, quicker in (
            (Item, "project", project_converted_once),
            # An expression's clauses are counted once, when it is parsed, and not at each call.
            (UpdateExpressionParser, "make", lru_cache(lambda text: count_clauses(parse(text)))),
            (ActionCountValidator, "traverse", lambda _, tree: tree),
            (DepthFirstTraverser, "nodes_to_be_processed", lru_cache(kinds_of_node)),
            (ReservedKeywords, "KEYWORDS", set(ReservedKeywords.get_reserved_keywords())),
        ):
            patches.enter_context(mock.patch.object(owner, name, quicker))
        copied = "moto.dynamodb.parsing.validators.deepcopy"
        patches.enter_context(mock.patch(copied, lambda tree: pickle.loads(pickle.dumps(tree))))
        yield
