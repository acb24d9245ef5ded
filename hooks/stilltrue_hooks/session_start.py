"""The stilltrue-session-start executable."""

from stilltrue_hooks import runner


def main() -> None:
    runner.main("start")
