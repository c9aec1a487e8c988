"""`make bench-scale`: the commands on large synthetic data, beside an earlier release's."""
