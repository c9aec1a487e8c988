"""The first promise: no text reaches an admin or a log."""

import pkgutil
from importlib import import_module

import pytest

import response_feedback
from response_feedback.jobs import ROUTES
from response_feedback.model import Output
from response_feedback.table.projections import Projection
from tests.support.host import MESSAGES
from tests.support.rows import ago

SECRET = "PRIVATE-WORDS"
CONTENT = {
    *("title", "titleLower", "firstPrompt", "tags", "customPromptText", "summary", "content"),
    *("pendingInterrupts", "pausedTurn", "exportReceipts", "citations", "displayText", "label"),
    *("arguments", "htmlGz", "steerQueue", "promptText", "stateReason", "lastError", "digest"),
    *("errorDetail", "explanation", "filename", "s3Key", "s3Uri", "text"),
    *("preferences", "compaction", "attribution"),
}
# The only fields of a reply that are open strings: ids, timestamps and the host's labels.
OPEN_STRINGS = {
    *("id", "sessionId", "userId", "nextToken", "key", "model", "modelId", "agent"),
    *("references", "updatedAt", "start", "end", "splitAt", "completeAfter", "caveat"),
    *("asOf", "detail", "appVersion", "arm", "reference", "control", "candidate"),
    *(
        "agentId",
        "knownArms",
        "ownDimensions",
        "timezone",
        "messageId",
        "retryMessageId",
        "sessionUrl",
    ),
    *("sentence", "notes", "query", "priceNote"),
    *("summary", "advice", "leadMeasure", "ended"),  # Our own words, a measure, and two arms.
    *("endSentence", "link"),  # Our own words, around those labels.
    *(
        "name",
        "rollouts",
        "salt",
        "filters",
        "dimension",
        "timeZone",
    ),  # A rollout's, checked as codes.
    *("labels", "untested"),  # The codes of a rollout's values.
    *("models", "swappedTo", "names", "testedLabel"),  # Those codes, or the host's labels.
    *("stateLabel", "objection", "reason"),  # Our own words about a run.
    *("checked", "changed", "sent", "failedRollouts"),  # Its names.
    *("subject", "body", "told", "unread", "wrongSplit", "warnings", "problems"),  # Our own words.
    *("measure", "counts", "alsoIn", "label", "headline"),  # Our own names and words for a measure.
    "measureWords",
    *("decideBy", "version"),  # A score's, checked as codes.
    *("holdLabel", "notAllowed"),  # Our own words about a plan.
}


def is_open_string(schema):
    inner = [*schema.get("anyOf", []), schema.get("items"), schema.get("additionalProperties")]
    closed = schema.keys() & {"enum", "const", "format"}
    return (schema.get("type") == "string" and not closed) or any(
        one is True or is_open_string(one) for one in inner if one
    )


def test_no_projection_or_response_model_has_room_for_content():
    for module in pkgutil.walk_packages(response_feedback.__path__, "response_feedback."):
        import_module(module.name)
    models = [m for m in Output.__subclasses__() if m.__module__.startswith("response_feedback.")]
    models += [child for model in models for child in model.__subclasses__()]
    fields = [
        field
        for model in models
        for field in model.model_json_schema(mode="serialization")["properties"].items()
    ]
    projected = {part for one in Projection for path in one.paths for part in path.split(".")}

    assert not projected & CONTENT
    # In a reply these are our own words: a measure's name, and a verdict's plain line.
    assert {name for name, _ in fields} & CONTENT == {"label", "summary"}
    assert "evaluation" not in {path for one in Projection for path in one.paths}
    assert {name for name, schema in fields if is_open_string(schema)} == OPEN_STRINGS


def test_text_planted_on_every_row_reaches_no_reply_log_or_metric(api, table, wire, logs, capsys):
    stray = dict.fromkeys([*CONTENT, "evaluation", "somethingNew"], SECRET)
    table.add_session(**stray, status=SECRET, createdAt=SECRET, totalCost=SECRET)
    table.add_cost(
        **stray,
        cost={"note": SECRET},
        documentReads={"pages": 1, "name": SECRET},
        compactionEvents=[{"kind": SECRET, "summary": SECRET}],
        toolCalls={SECRET: {"calls": 1, "errors": 1}},
        outcome=SECRET,
        modelInfo={"modelId": "small", "modelName": SECRET},
    )
    for index in (3, 4):
        table.add_thumb(index, -1, **stray, reason=SECRET, retryMessageId=SECRET, turnFacts=SECRET)
    scores = {f"{SECRET} as a name": {"value": 1}, "Helpful": {"value": 1, "explanation": SECRET}}
    table.add_thumb(2, evaluation={"reason": SECRET, "scores": scores}, evaluatedAt=SECRET)
    table.add_thumb(5, updatedAt=SECRET)
    entries = {SECRET, f"{SECRET} as a name=1 {ago(days=0).isoformat()}", f"helpful=1 {SECRET}"}
    in_the_index = {"GSI1PK": "ANSWERS#0", "GSI1SK": ago(seconds=1).isoformat()}
    key = {"PK": "USER#user-1", "SK": "ANSWER_SCORE#s1#3"}
    table.add(stray | key | in_the_index | {"scoreEntries": entries, "scoreNames": {SECRET}})
    table.add_thumb(6, SK=f"F#{SECRET} #6")

    table.add_incident()
    admin_view = [api.profile(), api.fleet()]
    others = [
        api.route(route, user="admin" if "admin" in route.path else "user-1") for route in ROUTES
    ]

    assert admin_view[0].json["feedback"]["down"] == admin_view[1].json["totals"]["down"] == 2
    assert {reply.status_code for reply in others} == {200, 204}
    seen = [reply.text for reply in admin_view + others], logs(), capsys.readouterr()
    assert SECRET not in str(seen)
    registered = {projection.expression for projection in Projection}
    for call in wire.calls:
        if not call.is_write:
            assert call.parameters["ProjectionExpression"] in registered
        elif "ReturnValues" in call.parameters:
            assert call.row.startswith("F#")


@pytest.mark.parametrize(("step", "status"), [("overlay_thumbs", 200), ("path_segment", 500)])
def test_a_crash_logs_where_but_not_what(api, host, logs, monkeypatch, step, status):
    def broken(*arguments):
        raise KeyError(SECRET)

    monkeypatch.setattr(f"response_feedback.conversation.service.{step}", broken)
    host.answers[MESSAGES] = {"messages": []}

    reply = api.messages()

    assert (reply.status_code, logs()[0]["error"]) == (status, "KeyError")
    assert "broken" in logs()[0]["stack"][-1]
    assert SECRET not in reply.text + str(logs())
