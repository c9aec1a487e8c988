"""The synthesized template, checked against what the jobs declare and the handlers do."""

from collections import defaultdict

from response_feedback.jobs import JOBS, ROUTES, SIGNED_ROUTES


def routes_of(template):
    by_key = {route.key: route for route in ROUTES}
    routes = template.of_type("ApiGatewayV2::Route").values()
    return [by_key[one["RouteKey"]] for one in routes if one["AuthorizationType"] != "AWS_IAM"]


def test_each_role_allows_the_calls_that_its_jobs_declare_and_no_others(every_function):
    """tests/api/test_declared_calls.py holds the declarations to what the handlers really do."""
    declared = defaultdict(set)
    for job in JOBS:
        declared[job.function] |= {(call.action, call.on.name) for call in job.table_calls}
    allowed = {name: every_function.table_calls(name) for name in every_function.functions()}
    assert allowed == declared


def test_only_the_apps_routes_are_signed(every_function):
    routes = every_function.of_type("ApiGatewayV2::Route").values()
    signed = [one["RouteKey"] for one in routes if one["AuthorizationType"] == "AWS_IAM"]
    (stage,) = every_function.of_type("ApiGatewayV2::Stage").values()
    assert signed == ["POST /answers", "POST /scores", "GET /rollouts/{name}/arm"]
    assert [stage["RouteSettings"][key]["ThrottlingRateLimit"] for key in signed] == [500] * 3


def test_only_recording_and_the_plan_have_the_price_list(every_function, template):
    def with_prices(deployed):
        return {
            name for name, one in deployed.functions().items() if "Prices" in str(one["Layers"])
        }

    assert with_prices(every_function) == {"post_answer", "rollouts"}
    assert with_prices(template) == {"rollouts"}


def test_beside_the_host_only_scores_are_taken_and_only_with_a_signature(template):
    routes = template.of_type("ApiGatewayV2::Route").values()
    signed = [one["RouteKey"] for one in routes if one["AuthorizationType"] == "AWS_IAM"]
    assert signed == [route.key for route in SIGNED_ROUTES]
    assert {route.function for route in SIGNED_ROUTES} & template.functions().keys() == {
        "post_score"
    }
    assert template.table_calls("post_score") == {("UpdateItem", None)}


def test_only_rollouts_and_incidents_reach_the_state_table_and_some_only_read_it(every_function):
    given = {
        name: one["Action"]
        for name in every_function.functions()
        for one in every_function.statements(name)
        if "StateTable" in str(one["Resource"])
    }
    changing = ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:UpdateItem"]
    assert given == {
        "rollouts": changing,
        "step_rollouts": changing,
        "watch_quality": changing,
        "incidents": changing,
        "rollout_arm": "dynamodb:Query",
        "fleet_report": "dynamodb:Query",
    }
    assert every_function.variable("FEEDBACK_STATE_TABLE").keys() == given.keys()


def test_readers_cannot_write_and_nobody_but_the_sweep_can_scan(template):
    for function in template.functions().keys() - {"sweep_table"}:
        operations = {operation for operation, _ in template.table_calls(function)}
        is_writer = function.startswith(("put_", "delete_", "post_", "stamp_"))
        writes = {"UpdateItem", "DeleteItem"} if is_writer else set()
        assert operations <= {"GetItem", "Query"} | writes


def test_every_route_refuses_nobody_and_a_forged_cookie(template, api, session, wire):
    for route in routes_of(template):
        assert [api.route(route, user=user).status_code for user in (None, "forged")] == [401, 401]
    assert wire.calls == []


def test_every_admin_route_refuses_an_ordinary_user(template, api, session, wire):
    admin_routes = [route for route in routes_of(template) if route.path.startswith("/admin/")]
    assert [api.route(route).status_code for route in admin_routes] == [403] * 13
    assert wire.calls == []
