"""The command line's one error boundary."""

import io
import os
import sys
from contextlib import suppress

import click

from stilltrue.base import log
from stilltrue.cli import output
from stilltrue.cli.commands import COMMANDS, stilltrue
from stilltrue.config.caller import is_agent
from stilltrue.errors import StilltrueError, explain


def run() -> int:
    """Run the command in `sys.argv`, and return its exit status."""
    # Windows gives a pipe its legacy code page, and the agent at the other end reads UTF-8.
    encoding = "utf-8" if os.name == "nt" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    try:
        status = stilltrue.main(prog_name="stilltrue", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "stilltrue"
        status = _fail(StilltrueError("usage", f"{error.format_message()} See `{command} --help`."))
    except click.Abort:
        status = _fail(StilltrueError("interrupted", "Interrupted."))
    except BrokenPipeError:
        status = 1
    except Exception as error:
        if not isinstance(error, StilltrueError):
            log.failure("cli", error)
        status = _fail(explain(error))
    return status if isinstance(status, int) else 0


def _fail(error: StilltrueError) -> int:
    status = 2 if error.code == "usage" else 1
    options = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
    command = next((word for word in options if word in COMMANDS), "")
    if error.code == "io" and command in ("retain", "supersede") and is_agent():
        # A harness's sandbox keeps the agent's shell from the store, and not its MCP servers.
        error.detail = f"{error.cause} If this shell is sandboxed, use stilltrue's MCP tool `{command}`."
    if "--json" in options and sys.stdout:
        with suppress(OSError):  # The failure may be that standard output cannot be written.
            output.print_json(error.to_json())
            return status
    output.warn(f"stilltrue: {error.detail}")
    return status
