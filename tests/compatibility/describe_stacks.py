"""Synthesize the named ways to deploy, and give each one's logical ids and outputs. Prints JSON."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from aws_cdk import App, Stack

import stacks
from app import build

HOST = "https://chat.example.com/host-api"
EVERY_OPTION = {"allAnswers": True, "alarmTopicArn": "arn:aws:sns:us-east-1:123456789012:alarms"}
CONTEXTS = {
    "usual": {"tableName": "sessions", "hostApiUrl": HOST},
    "every option": {"sandbox": True, "hostApiUrl": HOST, **EVERY_OPTION},
    "construct": {},
}


def stacks_of(way):
    with TemporaryDirectory() as folder:
        app = App(outdir=folder, context=CONTEXTS[way] | {"aws:cdk:bundling-stacks": []})
        if way == "construct":
            chat = Stack(app, "Chat")
            stacks.ResponseFeedback(chat, "Feedback", host_api_url=HOST, all_answers=True)
        else:
            build(app)
        app.synth()
        return {path.name: outline(path) for path in Path(folder).glob("*.template.json")}


def outline(path):
    template = json.loads(path.read_text())
    resources = {name: one["Type"] for name, one in template["Resources"].items()}
    return {"resources": resources, "outputs": template.get("Outputs", {})}


print(json.dumps({way: stacks_of(way) for way in sys.argv[1:]}))
