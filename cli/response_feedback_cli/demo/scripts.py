"""The demo's synthetic conversations. No model wrote or will read them at run time."""

from response_feedback.answers.turn_facts import TurnClass
from response_feedback_cli.demo.conversations import Conversations
from response_feedback_cli.demo.turn_rows import READ_PAGES, ToolUse

Exchange = tuple[str, str, TurnClass | None]

SCRIPTS: dict[tuple[str, str, str], list[Exchange]] = {
    ("user-1", "travel-policy", "Travel policy"): [
        (
            "I've attached our travel policy. What is the hotel limit?",
            "Section 4 allows $180 a night, or $260 in the cities listed in appendix B.",
            "full",
        ),
        (
            "Can I book a train instead of a flight?",
            "The policy seems to allow any reasonable means of transport.",
            "digestOnly",
        ),
        (
            "What exactly does it say about trains?",
            "Page 7: rail is preferred for journeys under five hours, in standard class.",
            "retrieved",
        ),
        (
            "Thanks. Draft a one-line request to my manager.",
            "May I book a standard-class train and two hotel nights for next month's workshop?",
            "none",
        ),
    ],
    ("user-1", "older-chat", "Before turn classes"): [
        (
            "What is a confidence interval?",
            "A range, computed from a sample, by a method that usually covers the true value.",
            None,
        ),
    ],
    ("user-2", "lab-safety", "Lab safety manual"): [
        (
            "Where does the attached manual say to store solvents?",
            "Chapter 2: in the vented cabinet, away from oxidisers, in labelled containers.",
            "full",
        ),
        (
            "And how often is the cabinet inspected?",
            "The summary mentions regular inspections, but gives no interval.",
            "digestOnly",
        ),
    ],
}

CANNED_ANSWER = (
    "Canned answer from the stand-in host. A real one would send your message to its model, "
    "and the new answer would appear here."
)


def play_scripts(conversations: Conversations) -> None:
    for (user_id, session_id, title), exchanges in SCRIPTS.items():
        conversation = conversations.start(user_id, session_id, title)
        for question, answer, turn_class in exchanges:
            tools = [ToolUse("search_documents"), READ_PAGES] if turn_class == "retrieved" else []
            conversations.add_turn(conversation, question, answer, turn_class, tools)
