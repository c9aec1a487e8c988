"""One stack on the emulator, with a table and a host of its own."""

import json
from contextlib import contextmanager

import boto3
import urllib3
from botocore.config import Config

from response_feedback.settings import TABLE_VARIABLE
from response_feedback_cli.demo.scripts import play_scripts
from response_feedback_cli.local.dynamodb import create_table
from response_feedback_cli.local.server import serving
from tests.support.client import signed_in
from tests.support.host import ScriptedHost
from tests.support.rows import HostTable


class Deployment:
    def __init__(self, cloud, table, outputs):
        self.table = HostTable(table)
        self.outputs = outputs
        self.url = cloud.address_of(outputs["ApiId"])

    def call(self, method, path, user="user-1", **options):
        headers = signed_in(user) | {"accept-encoding": "gzip"} if user else {}
        return urllib3.request(method, self.url + path, headers=headers, timeout=60, **options)

    def invoke(self, handler):
        functions = boto3.client("lambda", config=Config(read_timeout=300))
        (name,) = (
            one["FunctionName"]
            for one in functions.list_functions()["Functions"]
            if one["Handler"].startswith(f"{handler}.")
            and one["Environment"]["Variables"][TABLE_VARIABLE] == self.table.resource.name
        )
        return json.load(functions.invoke(FunctionName=name)["Payload"])


@contextmanager
def deployment(cloud, stack_name, **settings):
    with cloud.in_use():
        table = create_table(f"{stack_name}-sessions")
    host = ScriptedHost(table)
    play_scripts(host.conversations)
    with serving(host.app) as url:
        settings |= {"stackName": stack_name, "tableName": table.name, "hostApiUrl": url}
        with cloud.in_use():
            outputs = cloud.deploy(settings)
        yield Deployment(cloud, table, outputs)
