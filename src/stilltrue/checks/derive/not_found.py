"""What an audited line plainly cites as the project's own, though the project never had it."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from stilltrue.checks import file_types, generated, names, source, tasks
from stilltrue.checks.derive import paths, reliance, words
from stilltrue.checks.derive.dating import Word
from stilltrue.checks.git_grep import BUT_PROSE, WITH_GLOBS
from stilltrue.checks.kinds.name import NameCheck
from stilltrue.checks.kinds.task import other_source
from stilltrue.checks.listing import Listing
from stilltrue.checks.mentions import Mention, is_file_name
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.syntax import Kind
from stilltrue.checks.syntax.model import line_at
from stilltrue.checks.worktree import Worktree
from stilltrue.config import agent_files

_REACH = 20  # commits that lead up to a line
_EXAMINED = 12  # files
_KIN = 2  # types
_FOREIGN = 5  # paths and names
_SHORT = 160  # characters
_TITLE = 60  # characters


def among(every: Sequence[Word], now: Worktree) -> dict[Word, str]:
    """Each such word, as its line writes it."""
    if not every or now.listing.history_gap:
        return {}
    sections: dict[tuple[str, str], list[Word]] = defaultdict(list)
    for word in every:
        sections[word.file, word.passage.context].append(word)

    def section(word: Word) -> list[Word]:
        return sections[word.file, word.passage.context]

    foreign = _foreign_files(every)
    absent = [
        word for word in every if word.is_absent and word.file not in foreign and _is_literal(word, now)
    ]
    answers = now.answer_all(absent, lambda word: _is_cited(word, section(word), now))
    cited = [word for word, is_cited in answers.items() if is_cited]
    ignored = now.listing.would_ignore({path for word in cited for path in _places(word, now)})
    cited = [word for word in cited if ignored.isdisjoint(_places(word, now))]
    # Prose may shorten a name, or say that it went. A command, a tree or an inventory does neither.
    prose = [word for word in cited if not (word.claim.program or word.claim.kind == "entry")]
    remarks = [
        word for word in prose if not (_opens_line(word) and _has_company(word, section(word), least=2))
    ]
    try:
        removed = _removed(remarks, now.listing) if remarks else ""
        excused = _abbreviations(prose, now.listing)
    except Unrunnable:
        return {}
    excused |= {word for word in remarks if _has_term(removed, _term(word))}
    return {word: word.claim.spelling(word.passage.text) for word in cited if word not in excused}


def _foreign_files(every: Sequence[Word]) -> set[str]:
    """Plans, and guides to a library or another project: the project never had most of what they cite.

    An AGENTS.md speaks of its project, however little of it is right.
    """
    cited = {(word.file, word.claim.value): word.is_absent for word in every if _is_particular(word.claim)}
    counts = Counter(file for file, _ in cited)
    absent = Counter(file for (file, _), is_absent in cited.items() if is_absent)
    doubted = (file for file, count in absent.items() if count >= _FOREIGN and 2 * count > counts[file])
    return {file for file in doubted if not agent_files.is_agent_file(posixpath.basename(file))}


def _is_particular(claim: Mention) -> bool:
    if claim.kind == "name":
        return claim.is_plain and claim.value[0] != "-" and names.is_distinctive(claim.value)
    is_file = claim.kind in ("path", "entry") and is_file_name(claim.value) and claim.value[0] not in "~/"
    return is_file or (claim.kind == "task" and claim.is_plain)


def _is_literal(word: Word, now: Worktree) -> bool:
    """Whether a word is meant as it stands, and of this project. `[id]` is a placeholder or a real folder."""
    claim, text = word.claim, word.passage.text
    unusual = (part for part in claim.value.split("/") if not re.fullmatch(r"[\w.:@-]*", part))
    if not all(map(now.ending_in, unusual)) or re.search(words.PLACEHOLDER, claim.value):
        return False
    # A line may be about the project that it links to.
    return claim.kind == "task" or "://" not in line_at(text, claim.start)


def _is_cited(word: Word, section: list[Word], now: Worktree) -> bool:
    claim = word.claim
    if claim.kind == "name":
        return _is_own_name(word, section, now) and _is_unknown(_term(word), now)
    if claim.kind == "dependency":
        return claim.value.islower() and _has_company(word, section, least=2)
    is_argument = claim.program and not re.fullmatch(words.STARTED, f"{claim.program} {claim.value}")
    if claim.is_incidental or ((claim.is_guess or is_argument) and not _is_own_argument(word, now)):
        return False
    if claim.kind == "task":
        return _is_own_task(claim, word.passage, now)
    return _is_own_path(word, section, now)


def _term(word: Word) -> str:
    return source.parts(word.claim.value)[-1] if word.claim.kind == "name" else word.claim.value


def _holds(word: Word) -> bool:
    return bool(word.check) and not word.is_absent


def _has_company(word: Word, section: list[Word], least: int = 1) -> bool:
    """Whether the project has most of what is listed with a word."""
    alike = [other for other in section if _is_listed_with(word, other)]
    held = {other.claim.value for other in alike if _holds(other)}
    return len(held) >= least and 2 * len(held) > len({other.claim.value for other in alike})


def _is_listed_with(word: Word, other: Word) -> bool:
    """As arguments in one position of a command, or as the heads of a list's items."""
    first, second = word.claim, other.claim
    if first.kind != second.kind or first.value == second.value:
        return False
    if first.program or second.program:
        return first.program == second.program
    return _opens_line(word) and _opens_line(other)


def _opens_line(word: Word) -> bool:
    text, start = word.passage.text, word.claim.start
    return start - text.rfind("\n", 0, start) <= 4


def _has_term(text: str, term: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(term.strip('./'))}(?![\w-])", text))


def _abbreviations(cited: list[Word], listing: Listing) -> set[Word]:
    """Those that are part of a longer name in the code, as in "`env_file_write` / `file_read`".

    A package may be spelled in any letter case, and within any name.
    """
    named = [word for word in cited if word.claim.kind in ("name", "dependency")]
    terms = {f"-e{_term(word)}" for word in named}
    code = os.fsdecode(listing.run("grep", "-IihF", *terms, *BUT_PROSE, env=WITH_GLOBS)) if terms else ""

    def is_short(word: Word) -> bool:
        name = re.escape(_term(word))
        within = rf"\w(?i:{name})(?![a-z])|{name}[_A-Z]" if word.claim.kind == "name" else f"(?i){name}"
        return bool(re.search(within, code))

    return set(filter(is_short, named))


def _is_own_argument(word: Word, now: Worktree) -> bool:
    """A command's file may be an output or an example. This one is code, in a folder that the project has."""
    claim = word.claim
    folder, name = posixpath.split(claim.value)
    is_argument = claim.program and not claim.program.split()[-1].startswith("-")
    is_code = claim.kind == "path" and is_argument and folder and file_types.of(name) == file_types.CODE
    has_folder = is_code and any(now.is_folder(posixpath.dirname(path)) for path in _places(word, now))
    return bool(has_folder) and _is_named_for_project(name.partition(".")[0], now)


def _is_named_for_project(name: str, now: Worktree) -> bool:
    """Whether a name's longest word is in some file's name: `test_billing` may be real, `test_specific` is made up."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.sub(words.TEST, "", name))
    subject = max(parts, key=len, default="").lower()
    return len(subject) > 4 and any(subject in each.lower() for each in now.listing.by_name)


def _is_own_task(claim: Mention, passage: paths.Passage, now: Worktree) -> bool:
    files = paths.task_files(claim, passage, now)
    if not files or is_file_name(claim.value) or "::" in claim.value:  # the task of a module
        return False
    # Without `run`, pnpm, yarn and bun also start the programs of dependencies.
    may_be_program = claim.runner == "npm" and " run" not in claim.spelling(passage.text)
    if may_be_program and claim.value in now.text(files[0]):
        return False
    if other_source(claim.runner, claim.value, files[0], now):
        return False
    return not tasks.Definitions(claim.runner, files[0], now.text).may_define(claim.value)


def _is_own_name(word: Word, section: list[Word], now: Worktree) -> bool:
    """Most names that the code lacks are a tool's or a service's. Something must show that this is the project's."""
    claim, text = word.claim, word.passage.text
    *owners, name = source.parts(claim.value)
    if not (name.isidentifier() and names.is_distinctive(name)):
        return False
    if owners and not claim.program:
        return not _is_planned(word) and _is_closed_type(owners[-1], claim, now)
    if claim.is_incidental:
        return False
    if claim.is_guess and not claim.program:
        is_selected = re.search(rf"{words.RUNS_TESTS}[^`]*$", line_at(text, claim.start).partition(name)[0])
        return bool(is_selected and re.match(words.TEST, name)) and _is_named_for_project(name, now)
    if _has_company(word, section) or _has_kin(name, section):
        return True
    # "A `total()` helper" is one that is imagined.
    if claim.is_guess or re.search(r"\b[Aa]n? `$", text[: claim.start]):
        return False
    beside = (other for other in section if other.passage is word.passage and _holds(other))
    # A skill is often a guide to a library, and calls that one's functions.
    is_called = text.startswith("()", claim.start + len(name)) and not agent_files.is_skill(word.file)
    return is_called or any(other.claim.value == claim.place for other in beside)


def _is_closed_type(owner: str, claim: Mention, now: Worktree) -> bool:
    """Whether the project defines all the members of an owner: it is its module, or a type that builds on no other."""
    if not owner[0].isupper():
        return "::" in claim.value and bool(now.ending_in(f"{owner}.rs"))
    files = names.candidates(owner, now.files_with)
    if file_types.OTHER in map(file_types.of, files):
        return False  # a language that no parser reads may have an owner of the same name
    for path in filter(file_types.is_own_code, files[:_EXAMINED]):
        file = source.read(now.text(path), path)
        role, at = file.best(owner)
        if role >= source.DECLARED and at.definition:
            return at.definition.kind == Kind.TYPE and not file.bases(owner)
    return False


def _has_kin(name: str, section: list[Word]) -> bool:
    """Whether the text has it among the project's own types of one sort: `ZipBuilder` beside `AppBuilder`."""
    sort = re.fullmatch(r"(?:[A-Z][a-z0-9]+)+([A-Z][a-z]+)", name)
    checks = (word.check for word in section if isinstance(word.check, NameCheck))
    own = {check.symbol for check in checks if source.ROLES.index(check.role) >= source.DECLARED}
    return sort is not None and sum(each.endswith(sort[1]) for each in own) >= _KIN


def _is_unknown(name: str, now: Worktree) -> bool:
    """Whether the project has a name nowhere, or only in comments of its code."""
    found = now.files_with(name)[0]
    return len(found) <= _EXAMINED and all(
        file_types.of(path) == file_types.CODE and not names.role_in(now.text(path), path, name)
        for path in found
    )


def _is_own_path(word: Word, section: list[Word], now: Worktree) -> bool:
    claim, listing = word.claim, now.listing
    name, places = posixpath.normpath(claim.value).removeprefix("../"), _places(word, now)
    if ":" in name or not (is_file_name(name) or claim.value.endswith("/")):
        return False
    if claim.kind == "path" and claim.place and now.ending_in(claim.place.rstrip("/")):
        places = [path for path in places if names.is_within(path, claim.place)]
    if not places or any(
        now.exists(p) or generated.is_generated(p, False) or listing.submodule_of(p) or p in listing.left_out
        for p in places
    ):
        return False
    if claim.kind == "path" and claim.place and _has_company(word, section):
        return True  # a namesake is outside the folder that it is listed under
    if claim.is_link(word.passage.text):
        return True
    # The first folder of a path is often shortened: `Core/Cart.cs` for `Shop.Core/Cart.cs`.
    if now.ending_in(name) or any(
        each.endswith(f".{name}") for each in now.ending_in(posixpath.basename(name))
    ):
        return False
    # A title or a sentence begins with a capital, whatever it names.
    is_miscased = claim.start and any(
        f"/{each.lower()}".endswith(f"/{name.lower()}") for each in listing.tracked
    )
    if claim.kind == "entry":
        is_meant = _is_in_own_tree(word, section, now)
    else:
        is_meant = not _is_planned(word) and _is_meant_as_own(word, section, now)
    if not (is_miscased or is_meant):
        return False
    if _is_script(claim):
        return True
    # What the code spells out, it writes at run time or looks for in its users' projects.
    parts = 1 if is_file_name(name) and not now.ending_in(posixpath.basename(name)) else 2
    spelled = "/".join(name.split("/")[-parts:]).lstrip(".@")
    # A script's comment may keep its old path. A bare name in a comment is as likely a library's.
    return _is_unknown(spelled, now) if "/" in name else not now.files_with(spelled)[0]


def _is_script(claim: Mention) -> bool:
    return claim.value.startswith("./") and claim.value.endswith(".sh")


def _is_planned(word: Word) -> bool:
    """Whether its sentence or a title over it tells of making something: "Create the router in `feature.py`"."""
    sentence = re.split(r"\. |\n", word.passage.text[: word.claim.start])[-1]
    titles = [line for line in word.passage.context.split("\n") if len(line) <= _TITLE]
    return any(map(reliance.speaks_of_change, (sentence, *titles)))


def _is_in_own_tree(word: Word, section: list[Word], now: Worktree) -> bool:
    """A tree may show some other project, or group files under labels that are no folders."""
    _, title = word.passage.tree_place(word.claim.place, now)
    if title and posixpath.basename(title).casefold() != os.path.basename(now.root).casefold():
        return False
    entries = [other for other in section if other.passage is word.passage and other.claim.kind == "entry"]
    parent = posixpath.dirname(word.claim.value.rstrip("/"))
    is_label = any(other.claim.value == parent and not _holds(other) for other in entries)
    return not is_label and 2 * sum(map(_holds, entries)) > len(entries)


def _is_meant_as_own(word: Word, section: list[Word], now: Worktree) -> bool:
    """A path may be a piece of a name with a space, a link's label, an example, or prose: "TypeScript/Vue.js"."""
    claim, text = word.claim, word.passage.text
    beside = (other for other in section if other.passage is word.passage)
    spaced = (other for other in beside if " " in other.claim.value and other.claim.kind == "path")
    if any(
        other.claim.start <= claim.start < other.claim.end
        and (_holds(other) or other.claim.value[0] in "~/%$")
        for other in spaced
    ):
        return False
    if text.startswith(("](", "`]("), claim.end):
        return False
    top, _, rest = posixpath.normpath(claim.value).partition("/")
    if not rest:  # A bare name may be an ending, a branch's prefix or a library's file.
        return (_is_script(claim) and not claim.folder) or _has_company(word, section)
    folders = paths.candidates(posixpath.join(claim.folder, top), word.passage.folders(now))
    # A long text may have said in words where else the path starts.
    is_quoted = text.endswith("`", 0, claim.start) and not claim.folder and len(text) <= _SHORT
    return top != ".." and (is_quoted or any(map(now.is_folder, folders)))


def _places(word: Word, now: Worktree) -> list[str]:
    """Where a path or a tree's entry would be."""
    claim, passage = word.claim, word.passage
    if claim.kind == "entry":
        return paths.candidates(paths.joined(passage.tree_place(claim.place, now), claim.value), [""])
    written = posixpath.join(claim.folder, claim.value)
    return paths.candidates(written, passage.folders(now)) if claim.kind == "path" else []


def _removed(cited: list[Word], listing: Listing) -> str:
    """The paths and lines that went in the commits before these words were written: a line may say that they did."""
    written = {word.commits[0] for word in cited}
    recent = {each for commit in written for each in listing.revisions(commit, options=[f"-n{_REACH}"])}
    asked = "".join(f"{commit}\n" for commit in recent).encode()
    changes = listing.changes("diff-tree", "-r", "--diff-filter=D", "--stdin", stdin=asked)
    removed = [*(change.path for change in changes), *listing.modified]
    if terms := {_term(word) for word in cited if word.claim.kind in ("name", "task")}:
        options = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "-G", "|".join(sorted(terms)))
        removed.append(
            os.fsdecode(
                listing.run("diff-tree", "--stdin", *options, *BUT_PROSE, stdin=asked, env=WITH_GLOBS)
            )
        )
    return "\n".join(removed)
