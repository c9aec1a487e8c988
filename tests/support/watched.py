"""Weeks of thumbs for the watch. Day 1 is the last 24 hours, and day 0 the next."""

from datetime import timedelta

from tests.support.answers import NOW, rated

EARLIER, LATELY = range(4, 32), (1, 2, 3)


def thumbs(down_rate=0.2, days=EARLIER, n=50, **facts):
    return [one for day in days for one in rated(n, down_rate, days_ago=day - 0.1, **facts)]


def steady(down_rate=0.2, **facts):
    return thumbs(down_rate, range(1, 32), **facts)


def changed(before, after, days=3, until=1, **facts):
    return thumbs(before, range(days + 1, 32), **facts) + thumbs(
        after, range(until, days + 1), **facts
    )


def days_on(days):
    return NOW + timedelta(days=days)


def causes(checked):
    return [
        one.cause and tuple(one.cause.model_dump(exclude_none=True).values())
        for one in checked.incidents
    ]


def states(checked):
    return [one.state for one in checked.incidents]
