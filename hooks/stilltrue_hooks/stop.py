"""The stilltrue-stop executable."""

from stilltrue_hooks import runner


def main() -> None:
    runner.main("stop")
