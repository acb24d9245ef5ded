"""The command line: parse, call a use case, render."""

import gc
import os


def main() -> None:
    # At the default pace the collector walks the same modules and notes over and over.
    gc.set_threshold(200_000)
    from stilltrue.cli.boundary import run

    os._exit(run())  # All output has been flushed, and tearing the modules down is a twentieth of a `recall`.
