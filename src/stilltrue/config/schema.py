"""The settings that config.toml may hold, and the check that a file holds only those."""

import unicodedata
from typing import Any

from stilltrue.errors import StilltrueError

DEFAULT_PROFILE = "corporate"
ORIGINS = ("user", "external", "quoted", "agent", "inferred")
MODELS = ("off", "harness", "claude-code", "codex", "gemini")

# Name: (default, meaning). A value must have its default's type, and a number must be above zero.
TUNABLES: dict[str, tuple[Any, str]] = {
    "enabled": (True, "Whether the hooks do anything."),
    "command_timeout": (10.0, "Seconds that a trusted `cmd` check may run."),
    "start_timeout": (4.0, "Seconds that session start spends on checks. The rest is reported as unchecked."),
    "review": (
        ["inferred", "agent"],
        "The origins whose notes wait for approval. `personal` lists only `inferred`. You can add `quoted`.",
    ),
    "auto_sync": (
        True,
        "With a remote set, whether to sync in the background at session start and after writes.",
    ),
    "start_tokens": (
        2000,
        "The most that a session is given at its start, in tokens of four characters. A hook can print 2,100.",
    ),
    "max_tokens": (
        800,
        "The most that one prompt or tool call is given, besides the notes whose `paths` it touches.",
    ),
    "show_notes": (True, "Whether you see one line when a prompt has brought the agent notes."),
    "tool_hook": (
        True,
        "Whether notes also come after tool calls, with the file or command that they are about.",
    ),
    "semantic": (False, "Whether `recall`, MCP and dreams also use an embedding model."),
    "semantic_model": ("", "A folder with the model's `model.onnx` and `tokenizer.json`. Empty: fetch them."),
    "semantic_prompt": (False, "Whether the prompt hook uses the model too. It slows every prompt."),
    "model": (
        "off",
        "Who reads sessions and notes: `off`, `harness` (each its own sessions), `claude-code`, `codex` or `gemini`.",
    ),
    "model_command": (
        "",
        "Any other model: a prompt on stdin, the answer on stdout. Setting it turns the model on.",
    ),
    "model_daily_calls": (
        30,
        "The most calls to the model in a day. Only your own `extract` goes beyond it.",
    ),
    "model_timeout": (300.0, "Seconds that one call to the model may take."),
    "dream": (True, "Whether the first session of a day starts a dream."),
    "dream_command": ("", "A command that dreams ask for suggestions. Empty: none."),
    "dream_timeout": (300.0, "Seconds that `dream_command` may run."),
}
# Two profiles must never share these, so they can be set nowhere but in a profile.
PROFILE_ONLY: dict[str, tuple[Any, str]] = {
    "repo": ("", "The folder of the memory repo. Empty: one in the data folder."),
    "remote": ("", "The git remote that `sync` uses."),
}
SETTINGS = TUNABLES | PROFILE_ONLY
PROFILE_DEFAULTS: dict[str, dict[str, Any]] = {"personal": {"review": ["inferred"]}}

_TOP = {**TUNABLES, "profile": ("", ""), "profiles": ({}, ""), "workspaces": ([], "")}
_WORKSPACE = {**TUNABLES, "profile": ("", ""), "remote": ("", ""), "path": ("", "")}
# These decide where a project's notes go and who reads them.
_ROUTING = ("profile", "profiles", "workspaces", "path", "enabled", "model")
_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a table",
}


def validate(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The config with its keys in lower case, and the keys that mean nothing. Raises ValueError."""
    unknown: list[str] = []
    config = _table(document, _TOP, "", unknown)
    config["profiles"] = {
        _profile(name): _table(table, SETTINGS, f"profiles.{name}.", unknown)
        for name, table in config.get("profiles", {}).items()
    }
    config["workspaces"] = [
        _table(table, _WORKSPACE, "workspaces.", unknown) for table in config.get("workspaces", [])
    ]
    if not all(entry.get("remote") or entry.get("path") for entry in config["workspaces"]):
        raise ValueError("each [[workspaces]] entry needs a `remote` or a `path`")
    return config, unknown


def profile_name(name: str) -> str:
    """A profile's name as it is used for folders."""
    try:
        return _profile(name)
    except ValueError as error:
        raise StilltrueError("bad-profile", f"{error}.") from None


def _profile(name: str) -> str:
    # Full-width letters must not name a second, empty profile.
    name = unicodedata.normalize("NFKC", name).strip().lower()
    if not (name.replace("-", "").replace("_", "").isalnum() and len(name) <= 64):
        raise ValueError(f"{name!r} is no profile name: use up to 64 letters, digits, - and _")
    return name


def _table(
    table: object, known: dict[str, tuple[Any, str]], prefix: str, unknown: list[str]
) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"`{prefix[:-1]}` must be a table")
    values = {}
    for written, value in table.items():
        key = written.strip().lower().replace("-", "_")
        if key in known:
            values[key] = _value(key, value, type(known[key][0]), prefix + written)
        elif known is _WORKSPACE or _may_route(key, value):
            raise ValueError(
                f"`{prefix}{written}` means nothing there, so a project could get the wrong profile"
            )
        else:
            unknown.append(prefix + written)
    return values


def _may_route(key: str, value: object) -> bool:
    """Whether an unknown key may be a misspelt or misplaced one that routes."""
    import difflib  # Every write loads this module.

    is_table = isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value))
    closest = difflib.get_close_matches(key, {*_TOP, *_WORKSPACE}, n=1)
    return is_table or any(each in _ROUTING for each in closest)


def _value(key: str, value: Any, kind: type, label: str) -> Any:
    found = type(value)
    if kind is float and found is int:
        value = float(value)
    elif found is not kind:
        raise ValueError(f"`{label}` must be {_TYPE_NAMES[kind]}")
    if kind in (int, float) and not 0 < value < float("inf"):
        raise ValueError(f"`{label}` must be above zero")
    if key == "model":
        value = value.strip().lower()
        if value not in MODELS:
            raise ValueError(
                f"`{label}` must be one of {', '.join(MODELS)}; for any other, set `model_command`"
            )
    if key == "review":
        value = [str(origin).strip().lower() for origin in value]
        if not set(value) <= set(ORIGINS):
            raise ValueError(f"`{label}` may only list {', '.join(ORIGINS)}")
    return _profile(value) if key == "profile" else value
