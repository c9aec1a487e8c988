from response_feedback.answers.turn_facts import TURN_CLASSES, Turn, TurnClass, turn_class
