"""ministack on loopback, bootstrapped for a real `cdk deploy`."""

import json
import os
from contextlib import contextmanager
from subprocess import STDOUT
from unittest import mock

import boto3
import urllib3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from response_feedback_cli.local.dynamodb import use_only
from tests.support.project import ROOT, free_port, run, running, wait_for_port

# ministack runs functions on this machine's own processor.
ARCHITECTURE = "x86_64" if os.uname().machine == "x86_64" else "arm64"


class Cloud:
    def __init__(self, url, folder):
        self.url = url
        self.folder = folder
        # One for all apps, so that a layer which they share is built and uploaded once.
        self.assembly = folder / "cdk.out"

    @contextmanager
    def in_use(self):
        with mock.patch.dict(os.environ):
            use_only(self.url)
            os.environ.update(
                AWS_ENDPOINT_URL_S3=self.url,
                AWS_REGION="us-east-1",
                CDK_DISABLE_CLI_TELEMETRY="true",
                CDK_DISABLE_VERSION_CHECK="true",
                CDK_VALIDATION="false",  # It is slow to load. The templates' tests have it.
                CDK_HOME=str(self.folder),
            )
            yield

    def cdk(self, *arguments, cwd=ROOT, **options):
        common = ["--no-notices", "--output", self.assembly]
        common.append(f"--context=architecture={ARCHITECTURE}")
        return run(ROOT / "node_modules/.bin/cdk", *arguments, *common, cwd=cwd, **options)

    def deploy(self, settings, *flags, **options):
        """Returns the stack's outputs."""
        outputs = self.folder / "outputs.json"
        context = [f"--context={name}={value}" for name, value in settings.items()]
        self.cdk("deploy", *context, *flags, "--require-approval=never", "-O", outputs, **options)
        (of_the_stack,) = json.loads(outputs.read_text()).values()
        return of_the_stack

    def layers_of(self, stack_name):
        """The folder of packages of each: the shared one, DuckDB's and the prices'."""
        template = json.loads((self.assembly / f"{stack_name}.template.json").read_text())
        layers = (one for one in template["Resources"].values() if "LayerVersion" in one["Type"])
        hashes = (one["Properties"]["Content"]["S3Key"].removesuffix(".zip") for one in layers)
        return [self.assembly / f"asset.{one}" / "python" for one in hashes]

    def address_of(self, api_id):
        return f"{self.url}/_aws/execute-api/{api_id}"


def signed(method, url, body=None):
    """As an app's server calls the API."""
    request = AWSRequest(
        method, url, {"Content-Type": "application/json"}, body and json.dumps(body)
    )
    SigV4Auth(boto3.Session().get_credentials(), "execute-api", "us-east-1").add_auth(request)
    return urllib3.request(
        method, url, body=request.body, headers=dict(request.headers), timeout=60
    )


@contextmanager
def emulated_cloud(folder):
    port = free_port()
    cloud = Cloud(f"http://127.0.0.1:{port}", folder)
    # Without these it binds every interface, and may remove Docker containers.
    confined = {
        "GATEWAY_PORT": str(port),
        "BIND_HOST": "127.0.0.1",
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
        "TMPDIR": str(folder),
    }
    with cloud.in_use():
        environment = os.environ | confined
    ministack = ROOT / ".tools/ministack/bin/ministack"
    with (
        (folder / "log").open("w") as log,
        running(ministack, env=environment, stdout=log, stderr=STDOUT) as process,
    ):
        wait_for_port(process, port)
        with cloud.in_use():
            cloud.cdk("bootstrap", "aws://000000000000/us-east-1", cwd=folder)
        yield cloud
