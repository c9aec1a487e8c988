from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import new_engine
from response_feedback.analysis.load.live import LiveAnswers
from response_feedback.analysis.load.loader import loaded_into
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import report_on
from response_feedback.analysis.report.models import FleetReport

Gathered = AnswersInWindow = LiveAnswers


def fleet_report(
    question: Question, span: Span, gathered: LiveAnswers, minimum_n: int
) -> FleetReport:
    with new_engine() as engine:
        return report_on(question, loaded_into(engine, question, span, gathered), minimum_n)
