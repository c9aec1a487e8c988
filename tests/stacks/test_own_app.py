"""A CDK app outside the checkout, on Python 3.11, with the wheel and a real OpenID server."""

import json
import os
import shutil
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE

import boto3
import pytest
import urllib3

from tests.support.cloud import signed
from tests.support.installing import as_a_repository, install, wheel_of
from tests.support.project import ROOT, announced_url, run, running
from tests.support.responses import SONNET, anthropic


@pytest.fixture(scope="module")
def own_app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "own-app"
    shutil.copytree(ROOT / "examples/own-app", folder)
    wheel = wheel_of(as_a_repository(tmp_path_factory.mktemp("repository")), folder)
    install(folder, f"response-feedback[cdk] @ {wheel}", python="3.11")
    return folder


@pytest.fixture
def issuer():
    with running("node", ROOT / "tests/tools/openid-server.js", stdout=PIPE, stderr=DEVNULL) as one:
        yield announced_url(one)


def bearer(issuer, client):
    form = {"grant_type": "client_credentials"}
    headers = urllib3.make_headers(basic_auth=f"{client}:secret")
    reply = urllib3.PoolManager().request_encode_body(
        "POST", f"{issuer}/token", form, headers, encode_multipart=False
    )
    return f"Bearer {reply.json()['access_token']}"


def test_it_deploys_records_an_answer_takes_a_thumb_and_reports_it(own_app, issuer, cloud):
    settings = {"issuer": issuer, "audience": "chat"}
    settings |= {"userClaim": "oid", "groupsClaim": "realm_access.roles"}
    os.environ["PATH"] = f"{own_app / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"
    outputs = cloud.deploy(settings, cwd=own_app)
    api_id = urllib3.util.parse_url(outputs["ApiUrl"]).host.split(".")[0]

    def try_it(client):
        os.environ["AUTHORIZATION"] = bearer(issuer, client)
        flags = [f"--api={cloud.address_of(api_id)}", f"--table={outputs['TableName']}"]
        flags.append(f"--user=oid-of-{client}")
        return run("python", "try_it.py", *flags, cwd=own_app, check=False)

    refused, reported = try_it("member"), try_it("admin")

    assert "/admin/feedback/fleet?model=us.amazon.nova-lite-v1:0 answered 403" in refused.stderr
    assert reported.stdout == "amazon.nova-lite-v1:0: 2 down of 2, $0.00204 an answer\n"
    assert outputs["SnapshotUrl"].startswith("s3://")
    call = {"model": SONNET, "usage": anthropic()["usage"]}
    posted = {"userId": "u", "sessionId": "s", "messageId": "msg_01", "calls": [call]}
    assert signed("POST", f"{cloud.address_of(api_id)}/answers", posted).json() == {
        "costUsd": 0.0045
    }
    command = [own_app / ".venv/bin/response-feedback", "erase", "--user=u", "--json", "--apply"]
    rows = boto3.resource("dynamodb").Table(outputs["TableName"])
    assert "ttl" in rows.get_item(Key={"PK": "USER#u", "SK": "S#s"})["Item"]
    erased = json.loads(run(*command, f"--table={rows.name}").stdout)
    assert (erased["costRows"], erased["sessionRows"]) == (1, 1)
    layer = cloud.layers_of("Chat")[0]
    compiled = {path.name.split(".", 1)[1] for path in layer.rglob("*.pyc")}
    assert compiled == {"cpython-313.pyc"}
    assert list(layer.glob("pydantic_core/*.cpython-313-*.so"))


def test_the_example_passes_mypy_and_a_wrong_prop_does_not(own_app):
    right = (own_app / "app.py").read_text()
    (own_app / "wrong.py").write_text(right.replace("attributes=True", "attributes=1"))
    # Reading the CDK's own types takes mypy minutes. The deploy shows that they are used rightly.
    (own_app / "mypy.ini").write_text("[mypy]\n[mypy-aws_cdk.*]\nfollow_imports = skip\n")
    mypy = Path(sys.executable).with_name("mypy")
    flags = ["--strict", "--python-executable=.venv/bin/python"]
    found = run(mypy, *flags, "app.py", "try_it.py", "wrong.py", cwd=own_app, check=False)
    errors = [line for line in found.stdout.splitlines() if ": error:" in line]
    assert [(line.split(":")[0], "confine_attributes" in line) for line in errors] == [
        ("wrong.py", True)
    ]
