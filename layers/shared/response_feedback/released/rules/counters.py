from response_feedback.thumbs.counters import LONGEST_CLICK, Counts, PreviousThumb, delta

Replaced = PreviousThumb
