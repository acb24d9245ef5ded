"""File names are read as UTF-8 whatever the locale, as harnesses, git and notes spell them. Light."""

import os
import sys


def restart_if_needed() -> None:
    """Python fixes the encoding of file names as it starts, so the only way to change it is to start again."""
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [os.fsencode(sys.executable), b"-Xutf8", *map(_recoded, sys.orig_argv[1:])])


def _recoded(argument: str) -> bytes:
    given = os.fsencode(argument)
    try:
        return given.decode().encode()
    except UnicodeDecodeError:
        return argument.encode(errors="surrogateescape")  # typed in the locale's own encoding
