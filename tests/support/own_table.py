"""A table that the construct made."""

from response_feedback.table import keys, values


def make_ours(table):
    """Puts the row that a deploy does. tests/stacks/test_own_app.py has the real deploy."""
    return table.add(values.plain(keys.ownership_key(table.resource.name)))
