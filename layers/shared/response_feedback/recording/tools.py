"""One answer's tool calls. Each counts once, whether the app or a span told of it."""


class Tools:
    """Each list says of every call whether it failed. Threads can append to them."""

    def __init__(self) -> None:
        self.by_app: list[bool] = []
        self.by_spans: list[bool | None] = []  # None is for a span that would not show a failure.
        self.by_langchain: list[bool] = []  # These are the results of such spans' tools.

    def facts(self) -> dict[str, int | None]:
        by_app, by_spans, results = self.by_app[:], self.by_spans[:], self.by_langchain[:]
        if not (calls := max(len(by_app), len(by_spans))):
            return {}
        errors = max(sum(by_app), by_spans.count(True) + sum(results))
        is_whole = by_spans.count(None) <= len(results) or len(by_app) >= calls
        return {"tool_calls": calls, "tool_errors": errors if errors or is_whole else None}
