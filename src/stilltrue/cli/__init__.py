"""The command line: parse, call a use case, render. This module is its one error boundary."""

import gc
import io
import os
import sys
from typing import NoReturn

import click

from stilltrue.base import log
from stilltrue.cli import output
from stilltrue.cli.commands import stilltrue
from stilltrue.errors import StilltrueError, explain


def main() -> NoReturn:
    # At the default pace the collector walks the same notes over and over during a large import.
    gc.set_threshold(200_000)
    # Windows gives a pipe its legacy code page, and the agent at the other end reads UTF-8.
    encoding = "utf-8" if os.name == "nt" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    try:
        status = stilltrue.main(prog_name="stilltrue", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "stilltrue"
        status = _fail(StilltrueError("usage", f"{error.format_message()} See `{command} --help`."))
    except click.Abort:
        status = _fail(StilltrueError("interrupted", "Interrupted."))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except Exception as error:
        if not isinstance(error, StilltrueError):
            log.failure("cli", error)
        status = _fail(explain(error))
    gc.freeze()  # Or shutting down would collect every module, which takes a seventh of a `retain`.
    sys.exit(status if isinstance(status, int) else 0)


def _fail(error: StilltrueError) -> int:
    options = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
    if "--json" in options:
        output.print_json(error.to_json())
    else:
        output.warn(f"stilltrue: {error.detail}")
    return 2 if error.code == "usage" else 1
