"""The snapshot: every answer, swept from the table into Parquet. See docs/reference/data.md.

A segment's file is replaced in one write, and noted in the manifest as pending first, so a sweep
that dies does no damage. An edited manifest or a lost key has every segment swept again, and a
file of the wrong size just its own. A changed `formatVersion` or `table` stops the sweep, which
never replaces what may be another's. A manifest from 0.2.0 has no signature, and gets one.
"""
