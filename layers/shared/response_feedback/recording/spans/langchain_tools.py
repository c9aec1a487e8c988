"""LangChain's spans do not mark a tool error that it handles, so we ask LangChain itself."""

from collections.abc import Callable
from contextvars import ContextVar
from importlib import import_module

from response_feedback.recording.reading.members import member


def watch_results(on_result: Callable[[bool], None]) -> None:
    """Says of each tool that returns whether it failed. Only the result's status is read."""

    def on_tool_end(_handler: object, output: object, **_details: object) -> None:
        # A tool that steers a graph returns a command, and one called by hand a bare value.
        if member(output, "type") == "tool" or type(output).__name__ == "Command":
            on_result(member(output, "status") == "error")

    # It is imported by name because it is the app's, and no dependency of ours.
    base = import_module("langchain_core.callbacks").BaseCallbackHandler
    others = ("llm", "chat_model", "chain", "retriever", "retry", "custom_event")
    members = {f"ignore_{kind}": True for kind in others}
    handler = type(
        "ToolResults", (base,), members | {"run_inline": True, "on_tool_end": on_tool_end}
    )
    everywhere = ContextVar("response_feedback_tool_results", default=handler())  # noqa: B039
    import_module("langchain_core.tracers.context").register_configure_hook(everywhere, True)
