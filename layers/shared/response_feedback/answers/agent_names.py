"""What an agent may be called: a short name, with no room for a sentence."""

import re

MOST_WORDS, LONGEST_NAME = 4, 64
NAME_RULE = f"a name of at most {MOST_WORDS} words and {LONGEST_NAME} characters"
_WORD = r"[\w.:+@=~&'\N{RIGHT SINGLE QUOTATION MARK}()-]+"
_NAME = re.compile(f"{_WORD}( {_WORD}){{0,{MOST_WORDS - 1}}}")


def agent_name(text: str) -> str | None:
    """Without stray spaces, so that one agent is one arm. None if it is no such name."""
    name = " ".join(word for word in text.split(" ") if word)
    is_a_name = len(name) <= LONGEST_NAME and _NAME.fullmatch(name) and name.strip(".")
    return name if is_a_name else None
