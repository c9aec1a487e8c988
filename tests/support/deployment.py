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
    def __init__(self, cloud, table, settings):
        self.table = HostTable(table)
        self.outputs = []  # Of each deploy.
        self._cloud = cloud
        self._settings = settings

    def deploy(self, **more_settings):
        with self._cloud.in_use():
            self.outputs.append(self._cloud.deploy(self._settings | more_settings))

    def call(self, method, path, user="user-1", **options):
        """At the address that the first deploy gave, which is where CloudFront would point."""
        url = self._cloud.address_of(self.outputs[0]["ApiId"]) + path
        headers = signed_in(user) | {"accept-encoding": "gzip"} if user else {}
        return urllib3.request(method, url, headers=headers, timeout=60, **options)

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
def deployment(cloud, stack_name):
    with cloud.in_use():
        table = create_table(f"{stack_name}-sessions")
    host = ScriptedHost(table)
    play_scripts(host.conversations)
    with serving(host.app) as url:
        settings = {"stackName": stack_name, "tableName": table.name, "hostApiUrl": url}
        yield Deployment(cloud, table, settings)
