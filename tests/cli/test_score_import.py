"""`scores import` takes a judge's file as it was saved, and writes all of it or none."""

import csv
import io
import json
import os
import signal
import sys
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from response_feedback.recorder import Recorder
from response_feedback.table.pacing import SHORTEST_PAUSE
from response_feedback.table.scores import Scores
from response_feedback.thumbs.thumb import MessageRef
from response_feedback_cli.score_import.cells import times_in
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.scores import give_score
from tests.support.snapshots import our_table
from tests.support.wire import denied, first, throttled

HEADER = "sessionId,messageId,helpful\n"
AT = ago(days=3).replace(hour=14, minute=30, second=5, microsecond=723456)


@pytest.fixture
def answers(table):
    table.add_cost(3, at=AT)
    table.add_cost(3, at=AT, session="-s2", user="user-2")


@pytest.fixture
def importing(command, tmp_path):
    def run(content, *options):
        file = tmp_path / "scores.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("scores", "import", file, *options)

    return run


def stored(table):
    return sorted(
        (row["PK"].removeprefix("USER#"), row["SK"].partition("#")[2], entry.split()[0])
        for row in table.rows("ANSWER_SCORE#")
        for entry in row["scoreEntries"]
    )


def pins(user="user-1"):
    return [one.attempt_at for one in Scores(our_table()).of(MessageRef(user, "s1", 3))]


SAME_SCORES = {
    "clean": f"{HEADER}s1,3,1\n-s2,3,0.8\n",
    "german": "\ufeffsep=;\r\nUrteile, Woche 3;;;\r\n;;;\r\n;Session ID;message_id; Helpful ;\r\n"
    ";s1;3,0;WAHR;\r\n;;;;\r\n;'-s2;3;0,8;\r\n\r\n",
    "tabs": 'The "best\nsessionid\tMESSAGEID\thelpful\ns1\t3.0\tyes\n-s2\t 3 \t80\xa0%',
    "old mac": f'{HEADER.strip()}\rs1, 3, TRUE\r-s2, msg--s2-3, "0,8"\r',
    "pandas": ",sessionId,messageId,helpful,safe\n0,s1,3,True,\n1,-s2,3,8E-01,NaN\n2,gone,3,,\n",
    "joined": f"{HEADER}s1,3,pass\n\ufeff{HEADER}s1,3,1\n-s2,3,.8\n",
    "json lines": '{"sessionId": "s1", "messageId": 3, "helpful": true, "safe": null}\n\n'
    '{"session_id": "-s2", "message_id": 3.0, "Helpful": 0.8, "trace": {"a": 1}}\n',
}


@pytest.mark.parametrize("saved_as", SAME_SCORES)
def test_a_file_gives_the_same_scores_however_it_was_saved(importing, table, answers, saved_as):
    result = importing(SAME_SCORES[saved_as], "--apply")
    assert result.code == 0, result.out + result.err
    assert stored(table) == [("user-1", "s1#3", "helpful=1"), ("user-2", "-s2#3", "helpful=0.8")]
    assert pins() == [AT]


def test_it_only_shows_until_apply_and_a_repeat_writes_nothing(importing, table, answers, wire):
    content = "sessionId,messageId,helpful,safe@2\ns1,3,no,1\n-s2,3,0.5,\n"
    give_score(our_table(), "helpful", 1, user="user-1", session="s1", message=3)
    before = table.rows()

    assert importing(content, "--version=V2").out.splitlines() == [
        "Lines read: 2.",
        "helpful@v2: mean 0.25 (n=2).",
        "safe@2: mean 1.00 (n=1). Lines without it: 1.",
        f"In {table.resource.name}, scores to write: 3. Of those, in place of an earlier one: 1. "
        "Already stored: 0.",
        "Nothing was written. Add --apply to do it.",
    ]
    assert table.rows() == before
    assert importing(content, "--version=v2", "--apply", "--json").json()["writes"] == 3
    wire.reset()
    again = importing(content, "--version=v2", "--apply", "--json").json()
    assert (again["alreadyStored"], set(wire.operations())) == (3, {"Query", "GetItem"})


def test_standard_input(command, table, answers, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", SimpleNamespace(buffer=io.BytesIO(f"{HEADER}s1,3,0".encode()))
    )
    assert command("scores", "import", "-", "--apply").code == 0
    assert stored(table) == [("user-1", "s1#3", "helpful=0")]


def test_free_text_is_skipped_and_named_but_never_read_out(importing, table, answers, wire):
    long_reason = "SECRET, " * 30_000
    content = (
        "SECRET title\nsessionId,messageId,why,SECRET of the judge,helpful,tokens\n"
        f's1,3,"{long_reason}\non two lines",SECRET,1,512\n'
    )
    refused = importing(content, "--apply")
    assert "Line 3: tokens must be" in refused.out
    assert "--ignore 6" in refused.out

    result = importing(content, "--apply", "--ignore=Tokens")

    assert "only text, which is never stored: why, column 4." in result.out
    assert stored(table) == [("user-1", "s1#3", "helpful=1")]
    sent = [call.parameters for call in wire.calls]
    assert "SECRET" not in str([result, refused, importing(content, "--json"), sent])


TWENTY_ONE = ",".join(f"s{n}" for n in range(21))
GOOD = f"{HEADER}s1,3,1\n"
REFUSED = [
    (f'Title\n\n{HEADER[:-1]},why\ns1,3,1,"a\nb"\n-s2,3,SECRET\n', "Line 6: helpful must be"),
    (f"{GOOD}-s2,3,4\n-s2,3,5\n", "Lines 3, 4: helpful must be true or false, or a number"),
    (f"{GOOD}-s2,3,4\n", "For a scale of 1 to 5, give (score - 1) / 4."),
    (f"{GOOD}-s2,3,1e999\n", "Line 3: helpful must be"),
    (f"{GOOD}-s2,3,0,8\n", "Line 3: a cell is under no heading"),
    (f"{HEADER[:-1]},,\ns1,3,0,8,\n", "Line 2: a cell is under no heading"),
    (f"{GOOD}-s2,3,1\ns1,3.0,0\n", "Lines 2, 4: another line or column gives that answer"),
    ("sessionId,messageId,a@1,a@2\ns1,3,1,1\n", "Line 2: another line or column"),
    (f"{GOOD}s1,4,1\nS1,3,1\n", "Lines 3, 4: no answer in this table"),
    (f"{GOOD}SECRET text,3,1\n", "Line 3: sessionId must be"),
    (f"{GOOD}s1,,1\n", "Line 3: messageId must be"),
    (f"{GOOD}preview-1,3,1\n", "Line 3: a preview's"),
    (f'{GOOD}-s2,3,"SECRET\n-s2,3,1\n', "Line 3: a cell that begins with a quote"),
    ('{"sessionId": "s1", "messageId": 3, "a": 1}\n{"SECRET', "Line 2: it is not one whole JSON"),
    ('[{"sessionId": "s1", "messageId": 3, "a": 1}]', "Give JSON Lines"),
    ('{"session": "s1", "a": 1}', "with the keys sessionId and messageId"),
    ("sessionId,messageId,Is it SECRET?\ns1,3,yes\n", "Column 3 has numbers, but its heading"),
    (f"sessionId,messageId,{TWENTY_ONE}\ns1,3{',1' * 21}\n", "over 20 scores"),
    ("sessionId,messageId,value\ns1,3,1\n", "because an export has those names: value"),
    (f"{HEADER}s1,3,SECRET\n", "no line gives an answer a score"),
    ("session,helpful\ns1,1\n", "a header with the columns sessionId and messageId"),
    (f"{GOOD}s1,3,café\n".encode("cp1252"), "not UTF-8, as line 3 shows"),
    (GOOD.encode("utf-16"), "not UTF-8"),
    (GOOD.encode("utf-16-le"), "not UTF-8"),
    (b"PK\x03\x04\x14", "such as .xlsx"),
    ("\ufeff\r\n", "The file is empty."),
    (GOOD + "s1,3,1\n" * 100_000, "over 100,000 lines"),
]


def test_a_bad_file_is_named_by_its_line_and_none_of_it_is_written(importing, table, answers):
    for content, cause in REFUSED:
        result = importing(content, "--apply")
        said = result.out + result.err
        assert (result.code, cause in said, "SECRET" in said) == (1, True, False), (cause, said)
    assert stored(table) == []


def test_an_answer_that_has_no_room_stops_the_import_before_any_write(importing, table, answers):
    for number in range(20):
        give_score(our_table(), f"name{number}", 1, user="user-2", session="-s2", message=3)
    result = importing(f"{GOOD}-s2,3,1\n", "--apply", "--json")
    assert (result.code, result.json()["faults"][0]["lines"], pins()) == (1, [3], [])


def test_lines_whose_answers_are_gone_can_be_skipped(importing, table, answers):
    content = f"{GOOD}erased,3,0\n"
    assert "add --skip-unmatched" in importing(content, "--apply").err
    result = importing(content, "--apply", "--skip-unmatched")
    assert (result.code, "Line 3: no answer" in result.out) == (0, True)
    assert stored(table) == [("user-1", "s1#3", "helpful=1")]


def timed(answered_at):
    return f"sessionId;messageId;answeredAt;helpful\ns1;3;{answered_at};1\n"


def test_the_time_settles_which_of_two_users_it_is_or_the_line_is_named(importing, table, answers):
    table.add_cost(3, at=AT + timedelta(seconds=10), user="user-2")
    for unsettling in ("", "yesterday", f"{AT:%d.%m.%Y %H:%M}", f"{ago(days=9):%F}"):
        assert "Line 2: it is ambiguous" in importing(timed(unsettling), "--apply").out
    assert importing(timed(f"{AT:%F} 14:30:16"), "--apply").code == 0
    assert (pins("user-1"), pins("user-2")) == ([], [AT + timedelta(seconds=10)])


def test_a_score_is_not_given_to_another_answer_that_has_the_same_ids(importing, table, answers):
    assert "fits its answeredAt" in importing(timed(ago(days=95).isoformat()), "--apply").out
    assert importing(timed(f"{AT - timedelta(hours=7):%F %H:%M}"), "--apply").code == 0
    assert pins() == [AT]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-12-01T14:30:05.723456Z",
        "2026-12-01 15:30:05.723456+01:00",
        "2026-12-01 14:30:05,723",
        "2026-12-01 14:30:06 UTC",
        "12/1/2026 2:30:05 pm",
        "01.12.26 14:30",
        "46357,604233",
        "2026/12/01",
    ],
)
def test_a_time_is_read_as_a_spreadsheet_respells_it(cell):
    at = datetime(2026, 12, 1, 14, 30, 5, 723456, UTC)
    assert sum(abs(at - time.at) < time.precision for time in times_in(cell)) == 1


def test_a_score_stays_with_the_attempt_that_was_exported(importing, command, table, clock):
    recorder = Recorder(table.resource.name, strict=True)

    def answer(model):
        with recorder.answer(user_id="user-1", session_id="s1", message_id=3) as block:
            block.add(anthropic(), model_id=model, cost_usd=1)
        clock.shift(120)

    answer("first")
    exported = json.loads(command("export", "--all-answers", "--json").out)
    answer("second")
    assert importing(json.dumps(exported | {"helpful": False}), "--apply").code == 0
    assert importing(f"{HEADER}s1,3,1\n", "--apply").code == 0  # With no time, it is the latest.
    assert "fits its answeredAt" in importing(timed("yesterday")).out

    arms = command("report", "--json").json()["arms"]["model"]
    means = {arm["key"]: arm["traffic"]["scores"][0]["rate"]["value"] for arm in arms}
    assert means == {"first": 0, "second": 1}


def test_any_message_of_a_hosts_turn_counts_at_once(importing, command, table, snapshot):
    for session in ("rated", "unrated"):
        table.add_turn(1, 0.1, 0.1, 0.1, session=session, modelInfo={"modelId": "m"})
    table.add_thumb(3, session="rated")
    snapshot.make()
    assert importing(f"{HEADER}rated,5,0.25\nunrated,1,0.5\n", "--apply").code == 0

    def exported():
        lines = map(json.loads, command("export", "--all-answers", "--json").out.splitlines())
        return {(one["messageId"], one["answerScores"]["helpful"]) for one in lines}

    at_once = exported()
    snapshot.make()
    assert at_once == exported() == {(3, 0.25), (5, 0.5)}


def test_an_export_of_thumbs_goes_back_too(importing, command, table, answers):
    os.environ["FEEDBACK_DIMENSIONS"] = "beta=flags.beta"
    table.add_cost(5, flags={"beta": True}, agentSwitched=True, cost=0.5)
    table.add_thumb(5, 1)
    header, line = command("export").out.splitlines()
    del os.environ["FEEDBACK_DIMENSIONS"]  # The judge's machine need not have the setting.
    assert importing(f"{header},helpful,reason\n{line},1,It was fine.\n", "--apply").code == 0
    assert stored(table) == [("user-1", "s1#5", "helpful=1")]


@pytest.mark.parametrize(
    ("fault", "code"), [(denied, 1), (first(lambda: signal.raise_signal(signal.SIGINT)), 130)]
)
def test_an_import_that_stops_says_how_far_it_got(importing, table, answers, wire, fault, code):
    wire.inject(fault, "UpdateItem", row="ANSWER_SCORE#-s2")
    stopped = importing(SAME_SCORES["clean"], "--apply")
    assert stopped.code == code
    assert "written before it stopped: 1 of 2. It is safe to run the same import" in stopped.err
    assert importing(SAME_SCORES["clean"], "--apply", "--json").json()["writes"] == 1
    assert len(stored(table)) == 2


def test_every_call_is_paced_and_throttling_slows_it(importing, table, answers, wire, pauses):
    wire.inject(throttled, "UpdateItem", times=5)
    assert importing(SAME_SCORES["clean"], "--apply").code == 0
    assert (pauses[:5], pauses[5], len(stored(table))) == ([SHORTEST_PAUSE] * 5, 1, 2)


def test_the_hosts_admins_get_a_verdict_by_a_judge(importing, command, table, snapshot):
    sessions = {}
    for number in range(50):
        sessions[f"s{number}"] = model = "new" if number % 2 else "old"
        who = {"user": f"u{number}", "session": f"s{number}", "at": ago(hours=5, seconds=number)}
        table.add_cost(1, cost=0.1, modelInfo={"modelId": model}, outcome="completed", **who)
    snapshot.make()
    sample = command("export", "--all-answers", "--sample=44").out
    header, *rows = csv.reader(sample.splitlines())
    judged = io.StringIO()
    csv.writer(judged, delimiter=";").writerows(
        [[*header, "helpful"], *([*row, sessions[row[0]] == "old"] for row in rows)]
    )
    deciding = "decide", "--dimension=model", "--control=old", "--candidate=new", "--json"
    deciding += "--decide-by=helpful", f"--from={ago(days=3):%F}"
    assert command(*deciding).json()["decision"] == "wait"

    assert importing(judged.getvalue(), "--apply").code == 0

    at_once = command(*deciding).json()
    snapshot.make()
    for decided in (at_once, command(*deciding).json()):
        (score,) = decided["scores"]
        candidate, control = score["ofCandidate"], score["ofControl"]
        assert (decided["decision"], candidate["mean"], control["mean"]) == ("rollBack", 0, 1)
        assert (candidate["n"] + control["n"], score["doubts"]) == (44, [])
    assert sum(row["answer_scores"] is not None for row in snapshot.rows()) == 44
