"""A chat app on the real recorder, whose answers go as a test says."""

import asyncio
from contextlib import suppress
from itertools import count, islice

from response_feedback.recorder import Recorder
from response_feedback.recording.writing.shutdown import drain
from tests.support.responses import openai_chat
from tests.support.rollouts import NAME
from tests.support.rows import ago

LARGE, SMALL = "gpt-4o", "gpt-4o-mini"


class App:
    def __init__(self, table, store, candidate=SMALL):
        self.recorder, self._store = Recorder(table.resource.name), store
        self._candidate, self._users = candidate, count()
        self.left_open = []

    def users_on(self, arm):
        run = self._store.get(NAME).run.model_copy(update={"lease_until": None})
        users = (f"{self._candidate}-{number}" for number in self._users)
        return (user for user in users if run.mark_for(user, ago(days=0)).arm == arm)

    def block(self, user, message=1, **facts):
        return self.recorder.answer(user_id=user, session_id=user, message_id=message, **facts)

    def choose(self, answer):
        return answer.choose(NAME, control=LARGE, candidate=self._candidate)

    def answers(self, user, message=1, *, usd=None, finish_reason="stop", **facts):
        with self.block(user, message, **facts) as answer:
            reply = openai_chat(model := self.choose(answer))
            reply["choices"][0]["finish_reason"] = finish_reason
            answer.add(reply, cost_usd=usd)
        return model

    def fails(self, user):
        with suppress(ZeroDivisionError), self.block(user) as answer:
            self.choose(answer)
            raise ZeroDivisionError

    def says_sorry(self, user):
        with self.block(user) as answer:
            self.choose(answer)

    def hangs(self, user):
        async def within_a_time_limit():
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as limit, self.block(user) as answer:
                    self.choose(answer)
                    limit.reschedule(0)
                    await asyncio.sleep(60)

        asyncio.run(within_a_time_limit())

    def is_killed(self, user):
        self.left_open.append(answer := self.block(user).__enter__())
        self.choose(answer)

    def falls_back(self, user):
        with self.block(user) as answer:
            self.choose(answer)
            answer.add(ConnectionError())
            answer.add(openai_chat(SMALL))

    def is_regenerated(self, user):
        self.answers(user)
        self.answers(user)

    def serves(self, arm, n, how=None):
        for user in islice(self.users_on(arm), n):
            (how or App.answers)(self, user)
        drain()
