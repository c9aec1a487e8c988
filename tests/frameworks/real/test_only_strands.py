import asyncio

from tests.frameworks.cases import SONNET, Says
from tests.frameworks.stored import assert_stored, ids


def test_the_guides_stream_is_recorded_when_it_ends(app, model):
    async def request():
        return [event async for event in app.example.stream_reply("PRIVATE", **ids())]

    model.says(Says())
    assert asyncio.run(request())
    assert_stored(app.table, usd=SONNET, outcome="completed", ending="complete")
