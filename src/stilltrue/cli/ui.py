"""ui."""

from __future__ import annotations

import sys

import click

from stilltrue.cli import output
from stilltrue.cli.options import open_memory, reports


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@reports
def ui(port: int, no_browser: bool) -> None:
    """See and curate the memory in a browser."""
    memory = open_memory()
    memory._person_only("Opening the page")
    from stilltrue.cli import harnesses
    from stilltrue.web.server import Server

    server = Server(port, memory.settings()["profile"], harnesses.report)
    output.report({"url": server.url}, lambda: output.say(server.url))
    sys.stdout.flush()
    output.warn("The page is at that address until you press Ctrl+C. Keep the address to yourself.")
    server.run(browse=not no_browser)
