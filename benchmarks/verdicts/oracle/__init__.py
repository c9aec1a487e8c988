"""The oracle makes the engine's sums again in numpy, which is far quicker for so few rows.

It judges nothing. The tests in tests/benchmarks/ hold it to the SQL.
"""
