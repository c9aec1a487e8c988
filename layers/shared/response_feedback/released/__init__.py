"""Import paths that an earlier release shipped. Nothing in the product uses them.

`response_feedback.rules.thumbs` is the file `released/rules/thumbs.py`, because the package lists
this folder in its `__path__`. See docs/compatibility.md.
"""
