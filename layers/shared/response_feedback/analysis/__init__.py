"""Every figure about many thumbs: one load, sums in DuckDB, then formulas and words."""
