"""The stilltrue-prompt executable."""

from stilltrue_hooks import launch


def main() -> None:
    launch("prompt")
