"""A row that cannot be decoded is counted once, however often a command reads it."""

from tests.support.rows import ago


def test_reading_the_window_before_counts_no_row_again(command, table):
    for message, days in ((1, 1), (3, 9)):
        table.add_thumb(message, at=ago(days=days))
    table.add_cost(1, GSI_SK="C#broken")  # Both windows join this session's cost rows.
    at_the_edge = ago(days=7).isoformat()
    table.add_thumb(5, updatedAt="broken", GSI1SK=at_the_edge)

    for flags in (["--json"], ["--json", "--trends"]):
        said = command("report", "--days=7", *flags).err
        assert "Skipped rows that could not be decoded: 2." in said
