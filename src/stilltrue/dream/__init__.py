"""Dreaming: the daily upkeep that makes the memory better rather than bigger."""
