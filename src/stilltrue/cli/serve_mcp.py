"""mcp: the server that harnesses start."""

from __future__ import annotations

import click

from stilltrue.cli.options import profile_option


@click.command()
@click.option("--allow-review", is_flag=True, help="Also let the agent approve and release notes.")
@profile_option
def mcp(allow_review: bool) -> None:
    """Serve the memory to an agent, as MCP over stdin and stdout."""
    from stilltrue.mcp.server import serve

    serve(click.get_current_context().meta.get("stilltrue.profile"), allow_review=allow_review)
