"""Answer each query of the time index straight from moto's store, all in one page.

moto spends about 10 ms on each row that it returns, so a sample of answers would run out of time.
"""

import io
import json
from typing import Any
from wsgiref.types import WSGIApplication

from werkzeug import Request, Response

from response_feedback.table.keys import BY_TIME
from response_feedback_cli.local.dynamodb import REGION


def with_quick_reports(moto: WSGIApplication) -> WSGIApplication:
    @Request.application
    def app(request: Request) -> WSGIApplication:
        call = json.loads(request.get_data() or "{}")
        if call.get("IndexName") == BY_TIME.name and ":high" in call["ExpressionAttributeValues"]:
            return Response(
                json.dumps({"Items": _newest_first(call)}, default=lambda v: v.to_json())
            )
        request.environ["wsgi.input"] = io.BytesIO(request.get_data())
        return moto

    return app


def _newest_first(call: dict[str, Any]) -> list[dict[str, Any]]:
    from moto.core.models import DEFAULT_ACCOUNT_ID  # Slow to import.
    from moto.dynamodb.models import dynamodb_backends

    table = dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION].get_table(call["TableName"])
    sought = {name: value["S"] for name, value in call["ExpressionAttributeValues"].items()}
    projected = {
        path.split(".")[0] for path in call["ProjectionExpression"].replace("#", "").split(",")
    }
    rows = [
        item.attrs
        for item in table.all_items()
        if BY_TIME.partition in item.attrs
        and BY_TIME.sort in item.attrs
        and item.attrs[BY_TIME.partition].value == sought[":partition"]
        and sought[":low"] <= item.attrs[BY_TIME.sort].value <= sought[":high"]
    ]
    rows.sort(key=lambda row: row[BY_TIME.sort].value, reverse=True)
    return [{name: row[name] for name in projected if name in row} for row in rows]
