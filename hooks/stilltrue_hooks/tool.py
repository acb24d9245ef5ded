"""The stilltrue-tool executable."""

from stilltrue_hooks import runner


def main() -> None:
    runner.main("tool")
