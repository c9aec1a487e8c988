"""What a thumb is: its codes, its session and its counters. Pure rules."""
