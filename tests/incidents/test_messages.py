"""One sender, for mail and for chat."""

import json
import os
import re

import pytest

from response_feedback.messages.formats import Message, as_chat
from tests.support.rows import ago
from tests.support.stamper import run_scheduled


@pytest.mark.parametrize(
    "name",
    [
        *("<!channel>", "@here", "<@U123>", "#general", "<at>Everyone</at>", "&lt;!here&gt;"),
        *("[x](https://evil.example)", "<https://evil.example|x>", "www.evil.example"),
        *("mailto:a@evil.example", "http://10.0.0.1/", "x:10//"),
    ],
)
def test_in_chat_a_name_cannot_mention_or_link(name):
    link = "https://chat.example.com/console#/?from=2026-06-01&splitAt=2026-06-28T14:00Z"
    sent = json.loads(as_chat(Message(subject=name, body=f'For "{name}".', link=link)))
    text, _, last = sent["content"]["description"].rpartition("\n\n")
    assert (sent["version"], sent["source"], last) == ("1.0", "custom", link)
    for written in (text, sent["content"]["title"]):
        assert not re.search(r"[<>\[\]]|[@#&]\w|://|\.[a-z]|mailto:a", written)


def test_chat_leaves_figures_and_times_as_they_are():
    body = 'Worse for "2.6.0", since 2026-06-28 14:00 UTC: 58.1% down (n=1,157). It saves $0.18.'
    assert json.loads(as_chat(Message(subject="s", body=body)))["content"]["description"] == body


def test_the_watch_and_rollouts_both_send_the_chosen_format(drop, topic, command):
    os.environ["FEEDBACK_MESSAGE_FORMAT"] = " Chat"
    run_scheduled("watch_quality")
    command("rollout", "start", "trial", "--force")  # Its thumbs are too few to finish.
    command("rollout", "roll-back", "trial")
    incident, rollout = (json.loads(one)["content"]["description"] for one in topic.messages)
    assert incident.startswith("Answers got worse")
    assert rollout.startswith("trial was rolled back.")


def test_in_mail_a_name_cannot_add_lines(usual, table, topic):
    table.add_rated("beside", up=12, turnAgentId="a", at=ago(minutes=30))
    table.add_rated("bad", down=24, turnAgentId="x\n\nTo see it: GET /evil", at=ago(minutes=30))
    run_scheduled("watch_quality")
    assert len(topic.messages[0].splitlines()) == 5


def test_a_test_message_needs_only_a_topic_and_names_what_is_wrong(topic, command):
    del os.environ["DYNAMODB_SESSIONS_METADATA_TABLE_NAME"], os.environ["FEEDBACK_STATE_TABLE"]
    assert command("watch", "--test-message").code == 0
    assert topic.messages[0].startswith("This is a test.")
    topic.is_down = True
    assert "refused a message (AuthorizationError)" in command("watch", "--test-message").err
    del os.environ["FEEDBACK_TOPIC_ARN"]
    assert "Give --topic-arn" in command("watch", "--test-message").err
    assert (command("watch").code, command("watch", "--record", "--table=t").code) == (2, 1)
