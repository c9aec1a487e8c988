"""A mark says which value was given, and never holds text."""

import sys
from enum import StrEnum

import pytest

from response_feedback.recorder import InvalidInput, Price, Recorder
from scripts.write_known_models import FILE, known_models
from tests.support.rollouts import NAME

IDS = {"user_id": "user-1", "session_id": "s1", "message_id": 3}
HAIKU = "anthropic.claude-haiku-4-5-20251001-v1:0"
Model = StrEnum("Model", {"SMALL": "gpt-4o-mini"})

MODEL_IDS = [
    *("gpt-4o-mini", "GPT-4o", "o3", "gpt-4o-2024-08-06", "gpt-4.1-nano", Model.SMALL),
    *("claude-haiku-4-5", "claude-3-5-haiku-latest", "claude-sonnet-4-5@20250929"),
    *("gemini-2.5-flash", "models/gemini-2.0-flash-001", "gemini-2.5-pro-preview-05-06"),
    *(HAIKU, f"us.{HAIKU}", f"global.{HAIKU}", f"bedrock/us-gov-west-1/{HAIKU}"),
    *("eu.amazon.nova-lite-v1:0", "us.meta.llama3-3-70b-instruct-v1:0"),
    f"arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.{HAIKU}",
    *("openai/gpt-4o", "openai:gpt-4o", "openrouter/anthropic/claude-sonnet-4.5"),
    *("groq/llama-3.3-70b-versatile", "litellm_proxy/azure/gpt-4o", "mistral-large-latest"),
    *("our-model", "openai/our-model"),
]
OTHER_VALUES = [
    *("sk-gpt-4o-abc", "gpt-4o-PRIVATE", "claude-3-5-haiku-PRIVATE", "PRIVATE.amazon.nova-lite"),
    *("PRIVATE/gpt-4o", "PRIVATE:gpt-4o", "my-private-word-1/gpt-4o", "ft:gpt-4o:PRIVATE::1"),
    *("gpt-4o-4111111111111111", "gpt-4o-2111-1111-1111", "gpt-4o\nPRIVATE", "You are gpt-4o."),
    f"arn:aws:bedrock:PRIVATE:PRIVATE:inference-profile/{HAIKU}",
    *("ada", "command", "chat-2024", "openai/", "", "our-model-PRIVATE", 7, None, ["gpt-4o"]),
]


@pytest.fixture
def recorder(table):
    return Recorder(table.resource.name, prices={"Our-Model": Price(input=1, output=2)})


@pytest.fixture
def marked(table):
    """Gives the arm and the label on the row of each message."""

    def read():
        rows = sorted(table.rows("C#"), key=lambda row: row["messageId"])
        assert "PRIVATE" not in str(rows)
        about = [row["modelInfo"]["recorded"] for row in rows]
        return [
            (one["rollouts"][NAME].split(".")[2], one.get("labels", {}).get(NAME))
            for one in about
            if "rollouts" in one
        ]

    return read


def test_only_a_known_models_id_is_its_own_label(stored, recorder, marked):
    stored()
    for number, value in enumerate([*MODEL_IDS, *OTHER_VALUES, " gpt-4o\n"]):
        with recorder.answer(**IDS | {"message_id": number}) as answer:
            assert answer.choose(NAME, control="PRIVATE", candidate=value) is value
    labels = [label for _, label in marked()]
    assert labels == [*MODEL_IDS, *["(none)"] * len(OTHER_VALUES), "gpt-4o"]


def test_the_typescript_recorder_knows_the_same_models():
    assert FILE.read_text() == known_models(), "Run `make known-models`."


@pytest.mark.parametrize(
    "labels", [("Long", 2), [" Long", "2 "], {"candidate": "2", "control": "Long"}], ids=repr
)
def test_each_side_has_the_label_that_the_app_gave(stored, recorder, marked, labels):
    stored(share=0.5)
    for number in range(8):
        with recorder.answer(user_id=number, session_id="s", message_id=1) as answer:
            answer.choose(NAME, control="gpt-4o", candidate="PRIVATE", labels=labels)
    assert set(marked()) == {("control", "Long"), ("candidate", "2")}


@pytest.mark.parametrize(
    "labels",
    [("a", "PRIVATE words"), ("a", None), ("a", ""), "ab", ("a",), (), {"PRIVATE": "b"}],
    ids=repr,
)
def test_bad_labels_give_control_for_the_whole_block_and_are_not_quoted(
    stored, recorder, marked, caplog, labels
):
    stored(state="kept", share=1)
    with recorder.answer(**IDS) as answer:
        assert answer.choose(NAME, control=1, candidate=2, labels=labels) == 1
        assert answer.choose(NAME, control=1, candidate=2) == 1
    assert (marked(), "labels: " in caplog.text, "PRIVATE" in caplog.text) == ([], True, False)
    with pytest.raises(InvalidInput, match="labels: "):
        Recorder(strict=True).answer(**IDS).choose(NAME, control=1, candidate=2, labels=labels)


@pytest.mark.parametrize("state", ["running", "kept"])
def test_a_candidate_that_was_swapped_gets_no_users_and_that_is_logged_once(
    stored, recorder, marked, caplog, state
):
    stored(state=state, labels=["gpt-4o-mini"])
    given = []
    for number, model in enumerate(["gpt-4o-mini", "o3", "o3", "PRIVATE"]):
        with recorder.answer(**IDS | {"message_id": number}) as answer:
            given.append(answer.choose(NAME, control="gpt-4o", candidate=model))
    assert given == ["gpt-4o-mini", "gpt-4o", "gpt-4o", "gpt-4o"]
    assert marked()[1:] == [("untested", "o3"), ("untested", "o3"), ("untested", "(none)")]
    assert (caplog.text.count("tested gpt-4o-mini and not o3"), "PRIVATE" in caplog.text) == (
        *(1, False),
    )


def test_a_blocks_first_choose_fixes_its_side_and_label(stored, recorder, marked):
    stored(labels=["gpt-4o-mini"])
    with recorder.answer(**IDS) as answer:
        answer.choose(NAME, control="gpt-4o", candidate="gpt-4o-mini")
        assert answer.choose(NAME, control="long", candidate="short") == "short"
    assert marked() == [("candidate", "gpt-4o-mini")]


@pytest.mark.parametrize("prompt", ["PRIVATE-{}", "Tell gpt-4o what PRIVATE {} means."])
def test_a_prompt_that_differs_in_each_request_works_and_is_not_kept(stored, recorder, prompt):
    stored(labels=["(none)"])
    for number in range(3):
        text, answer = prompt.format(number), recorder.answer(**IDS)
        references = sys.getrefcount(text)
        assert answer.choose(NAME, control="", candidate=text) is text
        assert sys.getrefcount(text) == references


def test_the_routes_carry_a_label_from_the_arm_to_the_row(stored, arm, token_api, marked):
    stored(labels=[f"US.{HAIKU}"])
    asked = [
        {"controlLabel": "(none)", "candidateLabel": f"US.{HAIKU}"},
        {"candidateLabel": "o3"},
        {"controlLabel": "gpt-4o"},
        {},  # A client that was written for 0.3.0 sends none.
    ]
    replies = [arm(**labels) for labels in asked]
    for number, reply in enumerate(replies):
        assert token_api.post_answer(messageId=number, marks=[reply["mark"]]).status_code == 200
    assert [(reply["arm"], reply["cause"]) for reply in replies] == [
        *(("candidate", None), ("control", "untested"), ("control", "untested")),
        ("candidate", None),
    ]
    assert marked() == [
        *(("candidate", f"US.{HAIKU}"), ("untested", "o3"), ("untested", "(none)")),
        ("candidate", None),
    ]
    assert replies[-1]["mark"] == f"{NAME}:1.1.candidate"


@pytest.mark.parametrize("label", ["PRIVATE words", ""])
def test_the_routes_refuse_a_bad_label_without_quoting_it(stored, arm, token_api, label):
    stored()
    posted = token_api.post_answer(marks=[f"{NAME}:1.1.candidate|{label}"])
    asked = arm(candidateLabel=label)
    assert (posted.status_code, "candidateLabel: must be" in asked["detail"]) == (422, True)
    assert "PRIVATE" not in f"{posted.text}{asked}"
