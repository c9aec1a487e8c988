"""Keep a test from starting on one UTC day and ending on the next."""

import time

SECONDS_A_DAY = 86_400


def wait_out_midnight(seconds_needed):
    seconds_left = SECONDS_A_DAY - time.time() % SECONDS_A_DAY
    if seconds_left < seconds_needed:
        time.sleep(seconds_left + 1)
