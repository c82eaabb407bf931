"""Spare mien's own processes the garbage collector's passes over what they import."""

import atexit
import gc

# Importing makes a few hundred thousand objects that are never freed. Python's own threshold is 700 or 2,000.
NEW_OBJECTS = 100_000


def collect_seldom() -> None:
    """For the command line and its workers only, since it changes the whole process."""
    gc.set_threshold(NEW_OBJECTS)
    atexit.register(gc.freeze)  # Or Python searches everything once more as it exits.
