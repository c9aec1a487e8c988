"""`make bench-scale`: the commands on large synthetic data, against their targets.

Each figure is the CPU of a whole process, imports included, held to one core with its clock
stopped. The table is replayed from memory, so nothing here measures DynamoDB's speed. Work that is
compared takes turns in rounds, because the machine's speed drifts, and a ratio is the median of
the rounds' own ratios. Other work runs once. A result that differs from what the synthetic data
is known to hold fails its row, however fast it was.

The report, the decision and the watch read one snapshot: 20,000 users over 28 days, with 4 models,
20 agents, outcomes, tool errors and durations. A host wrote those answers, so only the sweep finds
them. The snapshot is 23 hours old, and the table has a day's thumbs since, all stamped. As in
a deployment, the sweep's run refreshed the file of recent rows 15 minutes ago.

The scored report reads the same answers, each of which a judge scores two hours later. So the
scores of the last 23 hours are still rows of their own, in that file and in the table. Some belong
to swept answers, and most to answers that no sweep has found yet.

The bare query sums the same files by six facts, with no users and no statistics. tea-tasting gets
the decision's two arms as a lazy DuckDB relation with one row for each user and arm, and compares
four ratios at one look, with no strata.

The step is the scheduled function itself, on a rollout that has split the recorder's answers evenly
for 30 days, with 3% rated. The segments were swept one by one through the last day, and the thumbs
of the last 25 minutes have no stamp yet. Every row that either table returns to the step is
counted, and its check must hold every answer up to that moment. In the scored step, each
answer gets a score ten seconds later.
"""
