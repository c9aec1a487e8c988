"""Streams in a real server, through the real SDK, to a client that may leave."""

import gc
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import httpx2
import openai
import pytest
import uvicorn
from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from tests.support.chunks import BREAK, chat_chunks, streaming_provider
from tests.support.project import wait_until

ASKED = {"model": "any", "messages": [], "stream": True}
ROUTES = ["returned", "begun-later", "inside", "sync-returned", "sync-inside"]


def as_line(chunk):
    return f"{chunk.choices[0].finish_reason if chunk.choices else 'usage'}\n"


def chat_app(block, url):
    """Each route answers in a session of its own name."""
    app = FastAPI()
    client = openai.AsyncOpenAI(base_url=url, api_key="none", max_retries=0)
    sync_client = openai.OpenAI(base_url=url, api_key="none", max_retries=0)

    @app.get("/returned")
    async def returned():
        async with block(session_id="returned") as answer:
            chunks = answer.stream(await client.chat.completions.create(**ASKED))
            return StreamingResponse(as_line(chunk) async for chunk in chunks)

    @app.get("/begun-later")
    async def begun_later():
        async def body(answer):
            async for chunk in answer.stream(await client.chat.completions.create(**ASKED)):
                yield as_line(chunk)

        async with block(session_id="begun-later") as answer:
            return StreamingResponse(body(answer))

    @app.get("/inside")
    async def inside():
        async def body():
            async with block(session_id="inside") as answer:
                async for chunk in answer.stream(await client.chat.completions.create(**ASKED)):
                    yield as_line(chunk)

        return StreamingResponse(body())

    @app.get("/sync-returned")
    def sync_returned():
        with block(session_id="sync-returned") as answer:
            chunks = answer.stream(sync_client.chat.completions.create(**ASKED))
            return StreamingResponse(map(as_line, chunks))

    @app.get("/sync-inside")
    def sync_inside():
        def body():
            with block(session_id="sync-inside") as answer:
                yield from map(as_line, answer.stream(sync_client.chat.completions.create(**ASKED)))

        return StreamingResponse(body())

    return app


@pytest.fixture(scope="module")
def provider():
    with streaming_provider() as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    with httpx2.Client(timeout=30) as client:
        yield client


@pytest.fixture
def ask(block, provider, browser, recorded, monkeypatch):
    """Reads each route's lines up to `until`, hangs up, and waits for the answers to close."""
    monkeypatch.setattr("response_feedback.recording.streams.IDLE_SECONDS", 0.5)
    server = uvicorn.Server(uvicorn.Config(chat_app(block, provider.url), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        serving = threading.Thread(target=server.run, args=([listening],))
        serving.start()

        def read(route, until):
            url = f"http://127.0.0.1:{listening.getsockname()[1]}/{route}"
            with suppress(httpx2.RemoteProtocolError), browser.stream("GET", url) as got:
                next((line for line in got.iter_lines() if line == until), None)

        def read_all(script, until=None):
            provider.script = script
            with ThreadPoolExecutor(len(ROUTES)) as clients:
                list(clients.map(partial(read, until=until), ROUTES))
            for route in ROUTES:
                wait_until(partial(recorded, "outcome", session=route))

        gc.disable()  # A quiet server may not collect its garbage for hours.
        yield read_all
        gc.enable()
        server.should_exit = True
        serving.join()
        gc.collect()


@pytest.fixture
def by_route(recorded):
    return lambda *names: {route: recorded(*names, session=route) for route in ROUTES}


def test_a_whole_stream_is_priced_and_timed(ask, by_route):
    first, *rest = chat_chunks()
    ask([first, 0.2, *rest])
    expected = "completed", "complete", 0.0035
    assert by_route("outcome", "ending", "cost_usd") == dict.fromkeys(ROUTES, expected)
    for route, (first_token_ms, duration_ms) in by_route("first_token_ms", "duration_ms").items():
        assert 200 <= first_token_ms <= duration_ms, route


def test_a_stream_that_breaks_is_an_error_that_took_as_long_as_it_ran(ask, by_route):
    ask([*chat_chunks()[:2], 0.4, BREAK])
    expected = "error", None, 1
    assert by_route("outcome", "cost_usd", "failed_calls") == dict.fromkeys(ROUTES, expected)
    assert min(by_route("duration_ms").values()) >= 400


@pytest.mark.parametrize(("until", "outcome"), [("None", "stopped"), ("stop", "completed")])
def test_a_client_that_leaves_stops_only_an_answer_that_had_not_ended(
    ask, by_route, until, outcome
):
    first, text, end, usage = chat_chunks()
    rest = [text, 0.1] * 50 if until == "None" else [end, 0.5]
    ask([first, text, *rest, usage], until)
    assert by_route("outcome") == dict.fromkeys(ROUTES, outcome)
