"""The stilltrue-session-start executable."""

from stilltrue_hooks import launch


def main() -> None:
    launch("start")
