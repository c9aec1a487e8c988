"""Every field of a question takes what people type, or says in plain words what it needs."""

import re
from datetime import UTC, date, datetime, timedelta

import pytest

from response_feedback.analysis.browse.question import PageQuestion
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.api.inputs import SessionPath, validated
from response_feedback.errors import InvalidInput
from response_feedback.rollouts.terms import PlanQuestion

DAY, MORNING = date(2026, 12, 15), datetime(2026, 12, 15, 9, 30, tzinfo=UTC)
SPELLINGS = [
    ("days", 14, ["14", " 14 days ", "14d", "2 weeks", "2w", "Last 14 days", "336 hours"]),
    ("sample", 1000, ["1000", "1,000", " 1 000", "1\N{NARROW NO-BREAK SPACE}000", "1'000"]),
    ("to", DAY, ["2026-12-15", "15 Dec 2026", "December 15th, 2026", "15/12/2026", "12/15/2026"]),
    (
        "to",
        MORNING,
        [
            *("2026-12-15 9:30", "2026/12/15  09:30:00", "2026-12-15t9:30z", "20261215T093000Z"),
            *("Dec 15, 2026 9:30 am", "15 Dec 2026 at 9:30 A.M.", "Dec 15, 2026, 09:30 UTC"),
            *("2026-12-15 2:30 -07:00", "2026-12-15T10:30 01:00"),
        ],
    ),
    ("to", MORNING.replace(hour=0), ["15 Dec 2026 12:30am"]),
    ("to", MORNING.replace(hour=12, minute=0), ["15 Dec 2026 12 pm"]),
    ("to", MORNING.replace(hour=21), ["15 Dec 2026 9:30\N{NARROW NO-BREAK SPACE}PM"]),
    ("margin", 5, ["5", "5 %", "5 points", "5pp", "5,0"]),
    ("max_cost", 1.5, ["1.5", "1.5 x", "1.5X", "1.5 times", "1,5x"]),
    ("slow_after_ms", 8000, ["8,000", "8000 ms", "8 s", "8 seconds"]),
    ("hold", timedelta(days=14), ["2 weeks", "14 days"]),
    ("holdout", 0.05, ["5 %", "5 percent", "0.05"]),
]


@pytest.mark.parametrize(("name", "meant", "spellings"), SPELLINGS)
def test_each_spelling_gives_the_same_question(name, meant, spellings):
    kind = PageQuestion if name in PageQuestion.model_fields else PlanQuestion
    read = {one: getattr(validated(kind, **{name: one}), name) for one in spellings}
    assert read == dict.fromkeys(spellings, meant)


@pytest.mark.parametrize(
    ("name", "spellings", "words"),
    [
        ("sample", ["1,5", "1.000", "1,00", "ten"], "must be a whole number, such as"),
        ("sample", ["1,001"], "must be at most 1,000"),
        ("days", ["1,5", "1 month", "36 hours", "1,000"], "must be a whole number of days"),
        ("days", ["0"], "must be at least 1"),
        ("margin", ["1,000", "2,500 %"], "must be 1 to 50"),
        ("to", ["03/04/2026", "03/04/2026 9:30", "15/12/26"], "must be a real date"),
        (
            "to",
            ["2026-12-15 13:30 am", "2026-12-15 25:00", "2026-12-15 9:30 MST"],
            "must be a real",
        ),
    ],
)
def test_what_has_two_readings_or_none_is_refused(name, spellings, words):
    for typed in spellings:
        with pytest.raises(InvalidInput, match=f"^{name}: {words}"):
            validated(PageQuestion, **{name: typed})


@pytest.mark.parametrize("kind", [PageQuestion, DecisionQuestion, PlanQuestion, SessionPath])
def test_no_field_answers_in_a_validators_words(kind):
    messages = set()
    for field in kind.model_fields.values():
        for typed in ("a/b", "-1", "1.5", "9" * 30, "x" * 3000):
            try:
                validated(kind, **{field.validation_alias: typed})
            except InvalidInput as refusal:
                messages.add(refusal.detail)
    assert messages
    raw = "should|valid |required|pattern|parse|Value error"
    assert [one for one in messages if re.search(raw, one)] == []
