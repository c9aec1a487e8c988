"""What an admin asks of the report."""

from pydantic import Field

from response_feedback.analysis.question import Question


class ReportQuestion(Question):
    trends: bool = Field(
        default=False,
        description="Add changes and daily scores to the JSON.",
    )
