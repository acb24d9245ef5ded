"""The stilltrue-stop executable."""

from stilltrue_hooks import launch


def main() -> None:
    launch("stop")
