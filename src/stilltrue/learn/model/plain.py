"""How each harness is run as a plain text model: with no tools, hooks, MCP servers or saved session."""

from __future__ import annotations

import glob
import json
import os
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from stilltrue.base import decoding, files, shell
from stilltrue.config.harnesses import CLAUDE_CODE, CODEX, GEMINI

_CODEX_FEATURES = (
    "hooks", "shell_tool", "multi_agent", "view_image", "goals", "model_catalog_lookup", "image_generation",
    "sleep_tool", "plugins", "apps",
)  # fmt: skip
_LISTING_SECONDS = 30
_CODEX_SETTINGS = ('web_search="disabled"', "notify=[]", "project_doc_max_bytes=0")
_GEMINI_POLICY = b'[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_GEMINI_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "context": {"memoryBoundaryMarkers": []},
}


class PlainCall(NamedTuple):
    """`arguments` is given the program and its folder, and lasts for the call. `caveat` is what stays not plain."""

    title: str
    program: str
    arguments: Callable[[str, str], AbstractContextManager[list[str]]]
    variables: tuple[tuple[str, str], ...] = ()
    caveat: str = ""


@contextmanager
def _claude_code(program: str, folder: str) -> Iterator[list[str]]:
    yield [
        "-p",
        "--safe-mode",
        "--tools",
        "",
        "--no-session-persistence",
        "--system-prompt",
        "Answer in text.",
    ]


@contextmanager
def _codex(program: str, folder: str) -> Iterator[list[str]]:
    # --ignore-user-config would also drop the person's provider, and so send their words to another party.
    config = tomllib.loads(decoding.decode(files.read(os.path.join(CODEX.home(), "config.toml")) or b""))
    # As one table, which is merged with theirs: a dotted key cannot name a server that has a dot in its name.
    off = (
        f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in config.get("mcp_servers", ())
    )
    servers = f"mcp_servers={{{','.join(off)}}}"
    features = [name for name in _codex_features(program, folder) if name in _CODEX_FEATURES]
    yield [
        *("exec", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"),
        *(word for feature in features for word in ("--disable", feature)),
        *(word for setting in (*_CODEX_SETTINGS, servers) for word in ("-c", setting)),
        "-",
    ]


def _codex_features(program: str, folder: str) -> list[str]:
    """The names that this version has. It refuses to disable any other."""
    with tempfile.TemporaryFile(dir=folder) as printed:
        status = shell.run(
            [program, "features", "list"], folder, os.environ, _LISTING_SECONDS, stdout=printed
        )
        printed.seek(0)
        names = [
            line.split()[0] for line in printed.read().decode(errors="replace").splitlines() if line.strip()
        ]
    if status != 0 or not names:
        raise ValueError("cannot be run without its tools: `codex features list` failed")
    return names


@contextmanager
def _gemini(program: str, folder: str) -> Iterator[list[str]]:
    policy = os.path.join(folder, ".gemini", "no-tools.toml")
    files.write(policy, _GEMINI_POLICY, durable=False)
    files.write(
        os.path.join(folder, ".gemini", "settings.json"), json.dumps(_GEMINI_SETTINGS).encode(), durable=False
    )
    try:
        yield ["--policy", policy, "-e", "none", "--allowed-mcp-server-names", "none", "-p", ""]
    finally:
        # No flag stops Gemini from saving the session. Those of this folder are all ours.
        for mark in glob.glob(os.path.join(glob.escape(GEMINI.home()), "tmp", "*", ".project_root")):
            if os.path.normcase(os.fsdecode(files.read(mark) or b"").strip()) == os.path.normcase(folder):
                shutil.rmtree(os.path.join(os.path.dirname(mark), "chats"), ignore_errors=True)


CALLS = {
    CLAUDE_CODE.name: PlainCall("Claude Code", "claude", _claude_code),
    CODEX.name: PlainCall(
        "Codex",
        "codex",
        _codex,
        caveat="Codex keeps a tool or two, in a read-only sandbox, and adds your own ~/.codex/AGENTS.md.",
    ),
    GEMINI.name: PlainCall(
        "Gemini",
        "gemini",
        _gemini,
        (("GEMINI_CLI_TRUST_WORKSPACE", "true"),),
        "Gemini saves each call as a session, which stilltrue then deletes, and adds your own ~/.gemini/GEMINI.md.",
    ),
}
