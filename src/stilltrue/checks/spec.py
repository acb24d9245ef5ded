"""The one-line spelling of a check: `KIND key=value ...`, quoted as in a shell."""

from __future__ import annotations

import os
import re
import shlex

from stilltrue.checks.kinds import KINDS
from stilltrue.errors import StilltrueError

MAX_LENGTH = 4000
# What stilltrue adds to a check of any kind: that it wrote it, and where the thing was known to exist.
MARKS = ("derived", "machine", "seen")
# In a bullet's metadata: the person has dropped a derived check, so none is added until the text changes.
CHOSEN = ("checks", "chosen")
_USAGE = "file path= [line=], grep path= needle=, git path= [repo=], cmd run=, codegraph symbol= [repo=]"
_AIDS = ("as", "namesakes", "sum", "under")
_QUOTING = re.compile(r"""['"\\]""")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SYMBOL = re.compile(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*")


def parse(spec: str) -> dict[str, str]:
    """A check's "kind" and its keys. Raises StilltrueError("bad-check")."""
    kind, *words = _split(spec) or [""]
    kind = kind.lower()
    if kind not in KINDS:
        raise _bad(f"{kind[:40]!r} is not a kind of check")
    required, optional = KINDS[kind].required, KINDS[kind].optional
    check = {"kind": kind}
    for word in words:
        key, equals, value = word.partition("=")
        key = key.lower()
        if not equals:
            raise _bad(f"{word[:40]!r} is not key=value (quote a value that has spaces)")
        if key not in required and key not in optional and key not in MARKS:
            raise _bad(f"a {kind} check takes no {key[:40]}=")
        if key in check:
            raise _bad(f"{key}= is given twice")
        if not value.strip():
            raise _bad(f"{key}= is empty")
        check[key] = value
    for key in required:
        if key not in check:
            raise _bad(f"a {kind} check needs {key}=")
    _validate(check)
    return check


def spell(check: dict[str, str], *, marks: bool = True) -> str:
    """The one-line spec of a parsed check; without `marks`, as a person would type it."""
    kind = KINDS[check["kind"]]
    keys = (*kind.required, *kind.optional, *(MARKS if marks else ()))
    return " ".join((check["kind"], *(f"{key}={shlex.quote(check[key])}" for key in keys if key in check)))


def compile_check(spec: str) -> dict[str, str]:
    """A check as the checker takes it. A malformed one carries an "error", and is unrunnable."""
    try:
        check = parse(spec)
    except StilltrueError as error:
        kind = (spec.split(None, 1) or ["unknown"])[0].lower()
        return {"kind": kind if kind in KINDS else "unknown", "spec": spec, "error": error.detail}
    # Git knows a path by one spelling, and a person may have written `./docs/` in a file.
    if "path" in check and not check["path"].startswith(("~", "./~")) and not os.path.isabs(check["path"]):
        check["path"] = os.path.normpath(check["path"]).replace(os.sep, "/")
    return {**check, "spec": spec}


def is_derived(spec: str) -> bool:
    return "derived=" in spec and "derived" in compile_check(spec)


def subject(spec: str) -> str:
    """A check without the marks that say who wrote it and when."""
    compiled = compile_check(spec)
    return spec if "error" in compiled else spell(compiled, marks=False)


def shown(spec: str) -> str:
    """A check as it is shown to a person: without its marks, and without what only helps to run it."""
    compiled = compile_check(spec)
    own = {key: value for key, value in compiled.items() if key not in _AIDS}
    return spec if "error" in compiled else spell(own, marks=False)


def is_cited(written: str, text: str) -> bool:
    """A quick test of whether a text still speaks of what a check is about."""
    check = compile_check(written)
    if "derived" not in check:
        return any(has_word(text, word) for word in subject_words(check))
    named = [check[key] for key in ("target", "symbol", "key", "package") if key in check]
    named = named or [os.path.basename(check.get("name") or check["path"].replace("\\", "/").rstrip("/"))]
    wanted = [*named, *(check[key].rstrip("+") for key in ("is", "line", "in") if key in check)]
    if check["kind"] == "value" and "in" in check:
        wanted.remove(check["key"])  # the text may give the key in words of its own
    return all(has_word(text.replace("%20", " "), word) for word in wanted)


def subject_words(check: dict[str, str]) -> list[str]:
    """The words by which a text may cite a declared check, its file's name first."""
    file = os.path.basename(check.get("path", "").replace("\\", "/").rstrip("/"))
    others = re.findall(r"\w+(?:\.\d+)*", check.get("needle", ""))
    return [
        word for word in (file, check.get("symbol"), check.get("target"), check.get("run"), *others) if word
    ]


def has_word(text: str, word: str) -> bool:
    text, word, at = text.casefold(), word.casefold(), -1
    while word and (at := text.find(word, at + 1)) >= 0:
        around = (
            text[at - 1 : at] * word[0].isalnum()
            + text[at + len(word) : at + len(word) + 1] * word[-1].isalnum()
        )
        # "v2" and "30s" have the numbers 2 and 30, and Chinese puts no space around a name.
        if not any(
            c.isascii() and (c.isdigit() or c == "_" or (c.isalpha() and not word[0].isdigit()))
            for c in around
        ):
            return True
    return False


def normalise(spec: str, root: str | None, folder: str) -> str:
    """A declared check as it is stored, for a note of the checkout `root` that is written in `folder`."""
    from stilltrue.checks.anchor import anchored

    return spell(anchored(parse(spec), root, folder))


def _split(spec: str) -> list[str]:
    spec = spec.strip()
    if spec[:1] == "`" == spec[-1:]:  # in a markdown file, it is natural to write a check as code
        spec = spec.strip("`")
    if len(spec) > MAX_LENGTH:
        raise _bad(f"it is over {MAX_LENGTH} characters long")
    if _CONTROL.search(spec):
        raise _bad("it must be one line of plain text")
    if not _QUOTING.search(spec):
        return [word for word in spec.replace("\t", " ").split(" ") if word]
    lexer = shlex.shlex(spec, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if os.name == "nt":
        lexer.escape = ""  # a backslash separates folders there
    try:
        return list(lexer)
    except ValueError:
        raise _bad("a quote or a backslash is left open") from None


def _validate(check: dict[str, str]) -> None:
    if check["kind"] == "grep" and ("needle" in check) == ("target" in check):
        raise _bad("a grep check needs needle=")
    line = check.get("line", "1")
    if not (line.isascii() and line.isdigit() and len(line) < 10 and int(line) > 0):
        raise _bad("line= must be a whole number from 1")
    if check["kind"] == "codegraph" and not _SYMBOL.fullmatch(check["symbol"]):
        raise _bad("symbol= must be a name, such as main or Cart.total")


def _bad(reason: str) -> StilltrueError:
    return StilltrueError("bad-check", f"Malformed check: {reason}. The forms are: {_USAGE}.")
