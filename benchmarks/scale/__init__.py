"""`make bench-scale`: the commands on large synthetic data, beside an earlier release's.

Each figure is a whole command, held to one core, with its clock stopped at the same moment. The
two versions take turns, except that the sweeps run at once, as the machine's speed drifts.

The release's own writer makes the snapshot: 20,000 users over 28 days, or 88 for the decision. It
is 23 hours old, so a day's thumbs are read live. That release's watch is called with its cap on
thumbs raised. A row is NOT COMPARABLE unless both give the same figures, corrected ones aside.
"""
