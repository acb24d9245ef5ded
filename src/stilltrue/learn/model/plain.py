"""How each harness is run as a plain text model: with no tools, hooks, MCP servers or saved session."""

import glob
import json
import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import NamedTuple

from stilltrue.base import decoding, files, shell
from stilltrue.config.harnesses import CLAUDE_CODE, CODEX, GEMINI

_MOST_BYTES = 500_000
_CLAUDE_CODE = [
    "-p",
    "--safe-mode",
    "--tools",
    "",
    "--no-session-persistence",
    "--system-prompt",
    "Answer in text.",
]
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


def capture(
    command: str | Sequence[str], folder: str, env: Mapping[str, str], timeout: float, given: str = ""
) -> tuple[int | None, str, str]:
    """A command's status, output and errors. They go through files: a child that it leaves behind holds a pipe."""
    with ExitStack() as opened:
        stdin, *outputs = (opened.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in range(3))
        stdin.write(given.encode(errors="replace"))
        stdin.seek(0)
        status = shell.run(command, folder, env, timeout, stdin, *outputs)
        for stream in outputs:
            stream.seek(0)
        printed, errors = (stream.read(_MOST_BYTES).decode(errors="replace") for stream in outputs)
    return status, printed, errors


@contextmanager
def _codex(program: str, folder: str) -> Iterator[list[str]]:
    # --ignore-user-config would also drop the person's provider, and so send their words to another party.
    config = tomllib.loads(decoding.decode(files.read(os.path.join(CODEX.home(), "config.toml")) or b""))
    # As one table, which is merged with theirs: a dotted key cannot name a server that has a dot in its name.
    names = (json.dumps(name, ensure_ascii=False) for name in config.get("mcp_servers", ()))
    servers = "mcp_servers={" + ",".join(name + "={enabled=false}" for name in names) + "}"
    # Codex refuses to disable a feature that this version lacks.
    status, listing, _ = capture([program, "features", "list"], folder, os.environ, _LISTING_SECONDS)
    if status != 0 or not listing.strip():
        raise ValueError("cannot be run without its tools: `codex features list` failed")
    features = [name for name in re.findall(r"(?m)^\s*(\S+)", listing) if name in _CODEX_FEATURES]
    yield [
        *("exec", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"),
        *(word for feature in features for word in ("--disable", feature)),
        *(word for setting in (*_CODEX_SETTINGS, servers) for word in ("-c", setting)),
        "-",
    ]


@contextmanager
def _gemini(program: str, folder: str) -> Iterator[list[str]]:
    policy, settings = (os.path.join(folder, ".gemini", name) for name in ("no-tools.toml", "settings.json"))
    files.write(policy, _GEMINI_POLICY, durable=False)
    files.write(settings, json.dumps(_GEMINI_SETTINGS).encode(), durable=False)
    try:
        yield ["--policy", policy, "-e", "none", "--allowed-mcp-server-names", "none", "-p", ""]
    finally:
        # No flag stops Gemini from saving the session. Those of this folder are all ours.
        for mark in glob.glob(os.path.join(glob.escape(GEMINI.home()), "tmp", "*", ".project_root")):
            if os.path.normcase(os.fsdecode(files.read(mark) or b"").strip()) == os.path.normcase(folder):
                shutil.rmtree(os.path.join(os.path.dirname(mark), "chats"), ignore_errors=True)


CALLS = {
    CLAUDE_CODE.name: PlainCall("Claude Code", "claude", lambda *_: nullcontext(_CLAUDE_CODE)),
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
