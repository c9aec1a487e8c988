"""The rated answers behind a figure: lists, samples and exports."""
