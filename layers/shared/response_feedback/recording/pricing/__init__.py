"""Work out what a model call cost."""
