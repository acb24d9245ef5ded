"""The stilltrue-prompt executable."""

from stilltrue_hooks import runner


def main() -> None:
    runner.main("prompt")
