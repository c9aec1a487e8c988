from response_feedback.answers.calls import Call
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn, TurnClass, turn_class
from response_feedback.answers.turns import turns
