"""The four hook executables. Everything here runs at every prompt or tool call, so it is all light."""

import os
import sys


def _demote_python_path() -> None:
    """A project's json.py must not stand in for Python's. Where it can, the command clears the variable."""
    named = os.environ.get("PYTHONPATH")
    if named:
        theirs = {os.path.normcase(os.path.abspath(entry)) for entry in named.split(os.pathsep)}
        sys.path.sort(key=lambda entry: os.path.normcase(os.path.abspath(entry)) in theirs)


_demote_python_path()
