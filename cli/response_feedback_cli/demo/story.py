"""What happens in the demo's synthetic app. The real step, watch and report have to find it out.

- `digestOnly` turns are cheaper, and get more downs.
- The small and the medium model cost less than the large one, and are no worse. The app also notes
  the sides of `cheaper-model` as `variant`, which is one of the deployer's own dimensions.
- Many of the tiny model's answers are empty, and nobody has rated it.
- App version 2.6.0 is two days old, and gets far more downs. 2.5.0 is no different from 2.4.0, but
  has too few thumbs to show it.
- Five weeks ago, a tool was broken for a day.
- The judge `helpful` agrees with thumbs, and `polite` has nothing to do with them.

Far more answers are rated than in a real app, because each answer slows the demo's start.
"""

from collections.abc import Mapping
from typing import NamedTuple

from response_feedback.answers.marks import Labels
from response_feedback.answers.scores import ScoreId
from response_feedback.answers.turn_facts import TurnClass

LARGE, MEDIUM, SMALL, TINY = (f"synthetic-{size}" for size in ("large", "medium", "small", "tiny"))
LONG_PROMPT, SHORT_PROMPT = "long-prompt", "short-prompt"
GOOD_JUDGE, USELESS_JUDGE = ScoreId("helpful"), ScoreId("polite")
VARIANT_PATH, VARIANTS = "experiment.variant", {LARGE: "control", SMALL: "small"}
DIMENSIONS = f"variant={VARIANT_PATH}"

# Each of these is in days before the demo starts.
APP_BEGAN, THUMBS_BEGAN, TOOL_BROKE = 62, 58, 35
USUAL_RELEASE, BAD_RELEASE = "2.4.0", "2.6.0"
# Each replaced the one after it. It comes with its days, and its share of the conversations.
NEW_RELEASES = ((BAD_RELEASE, 2, 0.35), ("2.5.0", 8, 0.16))

USD_ON_THE_LARGE_MODEL: Mapping[TurnClass, float] = {
    "full": 0.72,
    "retrieved": 0.44,
    "digestOnly": 0.3,
    "none": 0.1,
}
TIMES_THE_COST = {MEDIUM: 0.45, SMALL: 0.2, TINY: 0.06, SHORT_PROMPT: 0.8, "gpt-4o-mini": 0.06}
TIMES_THE_DURATION = {MEDIUM: 0.85, SMALL: 0.7, TINY: 0.5, "gpt-4o-mini": 0.7}

DOWN_RATE = 0.055
DIGEST_HARM, BAD_RELEASE_HARM, TOOL_ERROR_HARM = 0.13, 0.4, 0.75  # Each adds to the down rate.
FOR_A_QUICKER_MODEL = 0.007  # This comes off it.
EMPTY, EMPTY_ON_THE_TINY_MODEL = 0.005, 0.44


class Trial(NamedTuple):
    name: str
    terms: dict[str, str]
    labels: Labels
    began_days_ago: float
    # A step every 15 minutes would take far too long, so it takes only these, until it ends.
    steps_on_days: tuple[float, ...]


class Feature(NamedTuple):
    """A part of the app. Its trials choose its model and its prompt, and a later one prevails."""

    name: str  # Its conversations' ids begin with this.
    answers_a_day: int
    rated: float
    classes: Mapping[TurnClass, int]
    trials: tuple[Trial, ...]


# A stage needs 100 answers on each side, which a tenth of so small an app is slow to give.
_STAGES = {"stages": "25%,50%"}
_BY_CONVERSATION = {"splitBy": "conversation", **_STAGES}

CHAT = Feature(
    name="fleet",
    answers_a_day=300,
    rated=0.33,
    classes={"full": 38, "digestOnly": 20, "retrieved": 18, "none": 24},
    trials=(Trial("cheaper-model", _STAGES, (LARGE, SMALL), 33, steps_on_days=(2.5, 25, 26)),),
)
SUPPORT = Feature(
    name="support",
    answers_a_day=170,
    rated=0.1,
    classes={"full": 2, "retrieved": 2, "none": 1},
    trials=(
        Trial(
            "judged-model",
            {"decideBy": GOOD_JUDGE.text, **_BY_CONVERSATION},
            (LARGE, SMALL),
            began_days_ago=52,
            steps_on_days=(4, 16, 19, 22, 25),
        ),
        Trial("cheapest-model", _STAGES, (SMALL, TINY), 13, steps_on_days=(2.5, 3)),
    ),
)
LONG_REPORTS = Feature(
    name="long-report",
    answers_a_day=120,
    rated=0.36,
    classes={"full": 1},
    trials=(
        Trial(
            "judged-prompt",
            {"decideBy": USELESS_JUDGE.text, "maxDays": "24", **_BY_CONVERSATION},
            (LONG_PROMPT, SHORT_PROMPT),
            began_days_ago=60,
            steps_on_days=(5, 24),
        ),
        Trial("newer-model", _STAGES, (LARGE, MEDIUM), 16, steps_on_days=(5,)),
    ),
)
FEATURES = (CHAT, SUPPORT, LONG_REPORTS)
