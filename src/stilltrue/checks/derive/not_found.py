"""What an audited line plainly cites as the project's own, though the project never had it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence

from stilltrue.checks import file_types, generated, names, tasks
from stilltrue.checks.derive import paths, words
from stilltrue.checks.derive.dating import Word
from stilltrue.checks.kinds.task import other_source
from stilltrue.checks.listing import Listing
from stilltrue.checks.mentions import Mention, is_file_name
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.worktree import Worktree

_COMMITS = 100  # in all, of those that lead up to the lines
_AT_LEAST = 10  # for each line
_CODE = ("--", *(f":(exclude)*{ending}" for ending in file_types.PROSE_ENDINGS))
_GLOBS = {"GIT_LITERAL_PATHSPECS": "0"}
_NEXT_IN_LIST = re.compile(r"[`*!()]*,? ?(?:and |or |/ ?)?[`*]*")


def among(every: Sequence[Word], now: Worktree) -> dict[Word, str]:
    """Each such word, as its line writes it."""
    listing = now.listing
    held = [word for word in every if word.check and not word.is_absent]

    def is_cited(word: Word) -> bool:
        claim = word.claim
        is_one_word = re.fullmatch(r"[\w./:@-]+", claim.value)
        if not is_one_word or re.search(words.PLACEHOLDER, claim.value):
            return False
        if claim.is_guess and not _is_run_by_own_name(claim, now):
            return False
        if "://" in word.passage.text and claim.kind != "task":
            return False  # it may be about the project that it links to
        around = (other.claim for other in held if other.passage is word.passage)
        if any(
            " " in each.value and each.kind == "path" and each.start <= claim.start < each.end
            for each in around
        ):
            return False  # it is a piece of a name with a space
        if claim.kind == "name":
            return _is_own_name(word, held) and not now.files_with(claim.value)[0]
        return _is_own_task(claim, word.passage, now) if claim.kind == "task" else _is_own_path(word, now)

    absent = [
        word for word in every if word.is_absent and not (word.claim.is_incidental or listing.history_gap)
    ]
    cited = [w for w, found in zip(absent, now.answer_all(absent, is_cited), strict=True) if found]
    ignored = listing.would_ignore({path for word in cited for path in _places(word, now)})
    cited = [word for word in cited if ignored.isdisjoint(_places(word, now))]
    try:
        removed = _removed(cited, listing) if cited else ""
        short = _abbreviations({word.claim.value for word in cited if word.claim.kind == "name"}, listing)
    except Unrunnable:
        return {}
    return {
        word: word.claim.spelling(word.passage.text)
        for word in cited
        # A test's id must be exact, where prose may shorten a name or say that it went.
        if word.claim.program.endswith("::")
        or not (word.claim.value in short or _has_term(removed, word.claim.value))
    }


def _has_term(text: str, term: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(term.strip('./'))}(?![\w-])", text))


def _abbreviations(cited: set[str], listing: Listing) -> set[str]:
    """Those that are part of a longer name in the code, as in "`env_file_write` / `file_read`"."""
    terms = [f"-e{name}" for name in cited]
    found = listing.run("grep", "-IihF", *terms, *_CODE, env=_GLOBS) if terms else b""
    code = os.fsdecode(found)
    return {name for name in cited if re.search(rf"\w(?i:{name})(?![a-z])|{name}[_A-Z]", code)}


def _is_run_by_own_name(claim: Mention, now: Worktree) -> bool:
    """A command's file may be an output or an example. This one is code, named for a folder that the project has."""
    folder, name = posixpath.split(claim.value)
    is_argument = claim.program and not claim.program.split()[-1].startswith("-")
    if not (claim.kind == "path" and is_argument and folder and file_types.of(name) == file_types.CODE):
        return False
    subject = max(re.split(r"[-_.]", name), key=len)
    is_own = subject not in folder and any(map(now.is_folder, now.ending_in(subject)))
    return is_own and now.is_folder(folder)


def _is_own_task(claim: Mention, passage: paths.Passage, now: Worktree) -> bool:
    files = paths.task_files(claim, passage, now)
    if not files or is_file_name(claim.value):
        return False
    # Without `run`, pnpm, yarn and bun also start the programs of dependencies.
    may_be_program = claim.runner == "npm" and " run" not in claim.spelling(passage.text)
    if may_be_program and claim.value in now.text(files[0]):
        return False
    if other_source(claim.runner, claim.value, files[0], now):
        return False
    return not tasks.Definitions(claim.runner, files[0], now.text).may_define(claim.value)


def _is_own_name(word: Word, held: list[Word]) -> bool:
    """Most names that the code lacks are a tool's or a service's. This one is called, or put with what is there."""
    claim, text = word.claim, word.passage.text
    if not (claim.value.isidentifier() and names.is_distinctive(claim.value)):
        return False
    for other in held:
        if other.passage is not word.passage:
            # Each item of a list opens with a name.
            is_beside = (
                other.passage.context == word.passage.context and max(other.claim.start, claim.start) <= 3
            )
        else:
            first, second = sorted((claim, other.claim), key=lambda each: each.start)
            is_beside = bool(_NEXT_IN_LIST.fullmatch(text, first.end, second.start))
        if other.file == word.file and (
            other.claim.value == claim.place or (is_beside and other.claim.kind == "name")
        ):
            return True
    return text.startswith("()", claim.start + len(claim.value))


def _is_own_path(word: Word, now: Worktree) -> bool:
    claim, text, listing = word.claim._replace(is_guess=False), word.passage.text, now.listing
    name, places = posixpath.normpath(claim.value).removeprefix("../"), _places(word, now)
    if ":" in name:  # on another machine
        return False
    if not (places and claim.is_plain) or now.ending_in(name) or any(map(now.exists, places)):
        return False
    if any(
        generated.is_generated(p, False) or listing.submodule_of(p) or p in listing.left_out for p in places
    ):
        return False
    if any(f"/{path.casefold()}".endswith(f"/{name.casefold()}") for path in listing.tracked):
        return True
    # In prose, a name alone may be a product's, such as Inertia.js. A link's label is not its target.
    is_marked = re.search(r"(?:`|(?<!\\)\]\()$", text[: claim.start]) and not name.startswith(".")
    is_started = claim.program and file_types.of(name) == file_types.CODE
    if not (is_marked or is_started or "/" in name) or text.startswith(("](", "`]("), claim.end):
        return False
    # What the code spells out, it writes at run time or looks for in its users' projects.
    parts = 1 if is_file_name(name) and not now.ending_in(posixpath.basename(name)) else 2
    return not now.files_with("/".join(name.split("/")[-parts:]).lstrip(".@"))[0]


def _places(word: Word, now: Worktree) -> list[str]:
    """Where a path or a tree's entry would be."""
    claim, passage = word.claim, word.passage
    if claim.kind == "entry":
        return paths.candidates(paths.joined(passage.tree_place(claim.place, now), claim.value), [""])
    written = posixpath.join(claim.folder, claim.value)
    return paths.candidates(written, passage.folders(now)) if claim.kind == "path" else []


def _removed(cited: list[Word], listing: Listing) -> str:
    """The paths and lines that went in the commits before these words were written: a line may say that they did."""
    history = listing.run("rev-list", "HEAD").decode().split()
    written = {word.commits[0] for word in cited}
    reach = max(_AT_LEAST, _COMMITS // len(written))
    recent = {
        each for at, commit in enumerate(history) if commit in written for each in history[at : at + reach]
    }
    asked = "".join(f"{commit}\n" for commit in recent).encode()
    changes = listing.changes("diff-tree", "-r", "--diff-filter=D", "--stdin", stdin=asked)
    removed = [*(change.path for change in changes), *listing.modified]
    if terms := {word.claim.value for word in cited if word.claim.kind in ("name", "task")}:
        options = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "-G", "|".join(sorted(terms)))
        removed.append(
            os.fsdecode(listing.run("diff-tree", "--stdin", *options, *_CODE, stdin=asked, env=_GLOBS))
        )
    return "\n".join(removed)
