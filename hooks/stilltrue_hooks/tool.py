"""The stilltrue-tool executable."""

from stilltrue_hooks import launch


def main() -> None:
    launch("tool")
