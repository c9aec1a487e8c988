"""The terms as an admin asks for them, and the question that they put to the decision."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainValidator, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from response_feedback.analysis.as_typed import read_days, read_duration, read_share
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.question import DecisionQuestion, MarkedQuestion
from response_feedback.analysis.models import Filters
from response_feedback.analysis.question import (
    CANDIDATE_HELP,
    CONTROL_HELP,
    DECIDE_BY_HELP,
    MOST_DAYS,
    SHARE_HELP,
    THUMBS_ONLY_HELP,
    TRUST_SCORE_HELP,
    DayOrMoment,
    DecideBy,
    RatioOrOff,
    Scope,
    refuse_clashes_with,
)
from response_feedback.answers.agent_names import agent_name
from response_feedback.answers.marks import rollout_name
from response_feedback.api.inputs import validated
from response_feedback.errors import InvalidInput
from response_feedback.model import LONGEST_LABEL, NAME_PATTERN
from response_feedback.rollouts.run import USUAL_HOLDOUT, Followed, Run, Terms
from response_feedback.rollouts.wording import share_words
from response_feedback.settings import Settings
from response_feedback.state.assignment import SplitBy

USUAL_STAGES, USUAL_HOLD, USUAL_MAX_DAYS = (0.1, 0.25, 0.5), 2 * DAY, 60
USUAL_MAX_DURATION, USUAL_MAX_COST = 1.5, 1.2
LARGEST_STAGE, MOST_STAGES, LONGEST_STAGES = 0.9, 10, 200
LONGEST_RUN = (MOST_DAYS - 2) * DAY  # Its first and last days can be parts of days.
_TEXT = WithJsonSchema({"type": "string"})
_RunDays = Annotated[int, Field(ge=1, le=LONGEST_RUN.days), BeforeValidator(read_days)]
# In much of the world, the comma of 2,5 or of 10,25% is a decimal point.
_ONE_SHARE_OR_TWO = re.compile(
    r"(?<![\d.])(?<!\d,)([1-9]\d*|0(?=,\d+%)),(\d+(?=%)|\d(?![\d.]|,\d))%?"
)
_BETWEEN_STAGES = re.compile(r"[\s,;/>\N{RIGHTWARDS ARROW}]+|->|and|then")
_ONLY_IF_FOLLOWED = "is for a split that something else makes, so it needs a dimension"
_NOT_IF_FOLLOWED = "is for a split that we make, so it does not go with a dimension"
_NEEDED_TO_FOLLOW = "must be given, to follow a split that something else makes"


def read_stages(text: str) -> tuple[float, ...]:
    if len(text) > LONGEST_STAGES:
        raise ValueError(f"must be at most {LONGEST_STAGES} characters")
    text = re.sub(r"\s*(%|per ?cent)", "%", text.lower())
    if unclear := _ONE_SHARE_OR_TWO.search(text):
        first, second = unclear.groups()
        raise ValueError(
            f"{unclear[0]} is ambiguous. Write {first}.{second}% for one share, "
            f"or {first}%,{second}% for two"
        )
    typed = list(filter(None, _BETWEEN_STAGES.split(text)))
    if typed and re.fullmatch(r"100(\.0+)?%?", typed[-1]):
        typed.pop()
    rule = f"must be up to {MOST_STAGES} rising shares of at most 90%, such as 10%,25%,50%"
    try:
        stages = tuple(round(read_share(one), 6) for one in typed)
    except ValueError:
        raise ValueError(f"{rule}. Write each with its %") from None
    is_rising = all(earlier < later for earlier, later in pairwise((0, *stages)))
    if not (is_rising and 0 < len(stages) <= MOST_STAGES and stages[-1] <= LARGEST_STAGE):
        raise ValueError(f"{rule}. Only a last 100% can be higher, and means keeping it")
    return stages


def read_holdout(text: str) -> float:
    if re.fullmatch(r"0+([.,]0+)?\s*%?|off", text.lower()):
        return 0
    try:
        return round(read_share(text), 6)
    except ValueError:
        raise ValueError("must be 0, or a share such as 10%") from None


def read_split(text: str) -> str:
    """The routes and the table call a conversation a session."""
    return text.lower().removesuffix("s").replace("session", "conversation")


def read_name(text: str) -> str:
    try:
        return rollout_name(text)
    except InvalidInput as error:
        raise ValueError(error.detail.removeprefix("name: ")) from None


class AskedTerms(Scope):
    to: SkipJsonSchema[None] = Field(default=None, exclude=True)
    split_at: SkipJsonSchema[None] = Field(default=None, exclude=True)

    stages: Annotated[tuple[float, ...], PlainValidator(read_stages), _TEXT] | None = Field(
        default=None, description="The candidate's rising shares (default: 10%,25%,50%)."
    )
    hold: Annotated[timedelta, PlainValidator(read_duration), _TEXT] | None = Field(
        default=None, description="The least time at each stage (default: 2d)."
    )
    max_days: _RunDays = Field(
        default=USUAL_MAX_DAYS,
        description="When to give up and return to control (default: 60).",
    )
    max_duration: RatioOrOff = Field(
        default=USUAL_MAX_DURATION,
        description="A multiple of control's, or off (default: 1.5x).",
    )
    max_cost: RatioOrOff = Field(
        default=USUAL_MAX_COST,
        description="A multiple of control's, or off (default: 1.2x).",
    )
    holdout: Annotated[float, PlainValidator(read_holdout), _TEXT] | None = Field(
        default=None,
        description="The share left on control for 14 days after a keep (default: 10%).",
    )
    decide_by: DecideBy = Field(default=None, description=DECIDE_BY_HELP)
    trust_score: bool = Field(default=False, description=TRUST_SCORE_HELP)
    split_by: Annotated[SplitBy, BeforeValidator(read_split)] = Field(
        default="user", description="Split by user (default) or conversation."
    )
    force: bool = Field(
        default=False,
        description="Start even if it is already kept, or cannot finish in time.",
    )
    advise: bool = Field(default=False, description="Only recommend a keep or a roll-back.")
    thumbs_only: bool = Field(default=False, description=THUMBS_ONLY_HELP)

    dimension: str | None = Field(
        default=None, description="Judge your app's own split, by this dimension."
    )
    control: str | None = Field(default=None, description=CONTROL_HELP)
    candidate: str | None = Field(default=None, description=CANDIDATE_HELP)
    from_: DayOrMoment | None = Field(
        default=None,
        validation_alias="from",
        description="When your app's own split began (default: now).",
    )
    share: Annotated[float, BeforeValidator(read_share)] | None = Field(
        default=None, description=SHARE_HELP
    )

    @model_validator(mode="before")
    @classmethod
    def _as_if_typed(cls, sent: Any) -> dict[str, str]:
        """A JSON body can have numbers, flags and lists where a query has only text."""
        if not isinstance(sent, Mapping):
            raise ValueError("must be an object")
        return {
            name: ", ".join(map(str, one)) if isinstance(one, list) else str(one)
            for name, one in sent.items()
            if one is not None
        }

    def _clashes(self) -> Iterator[tuple[str, str]]:
        """Each names the field to change, so that a form can mark it."""
        sides = {"dimension": self.dimension, "control": self.control, "candidate": self.candidate}
        if not any(sides.values()):
            theirs = {"from": self.from_, "share": self.share, "thumbsOnly": self.thumbs_only}
            yield from ((name, _ONLY_IF_FOLLOWED) for name, given in theirs.items() if given)
            last_stage = (self.stages or USUAL_STAGES)[-1]
            if round((self.holdout or 0) + last_stage, 6) > 1:
                most = share_words(1 - last_stage)
                yield "holdout", f"must be no more than control's share at the last stage, {most}"
            return
        yield from ((name, _NEEDED_TO_FOLLOW) for name, given in sides.items() if not given)
        ours = {
            "stages": self.stages,
            "hold": self.hold is not None,
            "holdout": self.holdout,
            "splitBy": self.split_by != "user",
        }
        yield from ((name, _NOT_IF_FOLLOWED) for name, given in ours.items() if given)

    @model_validator(mode="after")
    def _one_decider(self) -> Self:
        refuse_clashes_with(
            self.decide_by, trust_score=self.trust_score, thumbs_only=self.thumbs_only
        )
        return self

    def fixed(self, settings: Settings, now: datetime) -> Terms:
        if clashes := [f"{name}: {cause}" for name, cause in self._clashes()]:
            raise InvalidInput("; ".join(clashes))
        filters = Filters(**self.filters()).model_dump(exclude_none=True)
        for name, arm in filters.items():
            _refuse_text(name, arm, is_agent=name == "agent")
        terms = Terms(
            margin_points=self.margin,
            guard_margin_points=self.guard_margin,
            slow_after_ms=self.slow_after_ms,
            max_duration=self.max_duration,
            max_cost=self.max_cost,
            holdout=USUAL_HOLDOUT * (not self.dimension) if self.holdout is None else self.holdout,
            filters=filters,
            time_zone=self.calendar.zone_name,
            stages=[] if self.dimension else list(self.stages or USUAL_STAGES),
            hold_hours=(USUAL_HOLD if self.hold is None else self.hold) / timedelta(hours=1),
            max_days=self.max_days,
            advise=self.advise,
            thumbs_only=self.thumbs_only,
            decide_by=self.decide_by,
            trust_score=self.trust_score,
            split_by=self.split_by,
            follows=self._followed(now),
        )
        question_on(terms, now, settings)  # What the decision would refuse is refused now.
        return terms

    def _followed(self, now: datetime) -> Followed | None:
        if not (self.dimension and self.control and self.candidate):
            return None
        for name, arm in (("control", self.control), ("candidate", self.candidate)):
            _refuse_text(name, arm, is_agent=self.dimension == "agent")
        since = self.calendar.start_of(self.from_ or now)
        if since > now:
            raise InvalidInput("from: must not be in the future")
        if now - since + self.max_days * DAY > LONGEST_RUN:
            raise InvalidInput(
                f"from: is too long ago. With the days still to come, a run can span at most "
                f"{LONGEST_RUN.days} days"
            )
        return Followed(
            dimension=self.dimension,
            control=self.control,
            candidate=self.candidate,
            since=since,
            planned_share=self.share,
        )


class PlanQuestion(AskedTerms):
    force: SkipJsonSchema[bool] = Field(default=False, exclude=True)
    rollout_name: Annotated[str, PlainValidator(read_name), _TEXT] | None = Field(
        default=None, description="Plan it as a start of this name would, with its objections."
    )
    days: _RunDays | None = Field(
        default=None,
        description="Suggest terms that finish in so many days.",
    )
    candidate_model: str | None = Field(
        default=None,
        max_length=LONGEST_LABEL,
        description="Price recent traffic on this model.",
    )


def _refuse_text(field: str, arm: str, *, is_agent: bool) -> None:
    """The terms are stored, and nothing that is stored may be free text."""
    if not (re.fullmatch(NAME_PATTERN, arm) or (is_agent and agent_name(arm))):
        raise InvalidInput(f"{field}: must be a code, with no spaces")


def question_on(
    terms: Terms, start: datetime, settings: Settings, name_and_run: tuple[str, int] = ("", 0)
) -> DecisionQuestion:
    """Pass no run when planning: the question then matches no answers."""
    asked = {**terms.filters, "from": start.isoformat()}
    # These were checked when the terms were fixed, and are not text.
    fields: dict[str, object] = {
        "margin": terms.margin_points,
        "guard_margin": terms.guard_margin_points,
        "slow_after_ms": terms.slow_after_ms,
        "max_duration": terms.max_duration,
        "max_cost": terms.max_cost,
        "time_zone": terms.time_zone,
        "thumbs_only": terms.thumbs_only,
        "decide_by": terms.decide_by,
        "trust_score": terms.trust_score,
    }
    if follows := terms.follows:
        asked |= follows.model_dump(include={"dimension", "control", "candidate"})
        fields["share"] = follows.planned_share
    else:
        fields["name_and_run"] = name_and_run
        fields["by_conversation"] = terms.split_by == "conversation"
    kind = DecisionQuestion if follows else MarkedQuestion
    return validated(kind.deployed_with(settings), **asked).model_copy(update=fields)


def window_start(run: Run, now: datetime) -> datetime:
    """The window from then on has all of the run's answers."""
    if run.judged_from > now:  # A fast clock started it. Its marks show which answers are its own.
        return now - DAY if run.terms.stages else now
    # One that is kept, or that only advises, can outlive the longest window.
    return max(run.judged_from, now - LONGEST_RUN)


def judging_start(run: Run, now: datetime) -> datetime:
    """A holdout is judged alone, because the good trial before it would hide new harm."""
    return min(run.history[-1].at, now) if run.holdout_at(now) else window_start(run, now)


def question_of(run: Run, settings: Settings, now: datetime) -> DecisionQuestion:
    return question_on(run.terms, judging_start(run, now), settings, (run.name, run.run))
