"""Writing notes into a project's own agent files, for a team to review and merge."""

import os
import re
from collections.abc import Sequence
from itertools import count

from markdown_it import MarkdownIt

from stilltrue.base import decoding, fences, git
from stilltrue.checks import spec
from stilltrue.checks.anchor import is_portable
from stilltrue.checks.check import Malformed
from stilltrue.checks.listing import Listing
from stilltrue.config import agent_files, loaded_files
from stilltrue.config.harnesses import CLAUDE_CODE, Harness
from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.text.plaintext import plain
from stilltrue.transfer import foreign_lines, placement
from stilltrue.transfer.formats import blocks, rules
from stilltrue.transfer.project_file import ProjectFile

# The files that a team commits, best first. A project with none gets the first.
_MAIN_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    "AGENT.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    # The sources that all of those may be generated from.
    ".ruler/AGENTS.md",
    ".ruler/instructions.md",
    ".rulesync/rules/overview.md",
)
# The first of these that exists is the default branch.
_DEFAULT_BRANCHES = (
    *(f"refs/remotes/upstream/{name}" for name in ("HEAD", "main", "master")),
    *(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")),
    *("refs/heads/main", "refs/heads/master"),
)
# Claude Code and Gemini would read the file that an `@` word names into every session.
_INLINE = re.compile(
    r"(?P<code>(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`))|\\?(?P<stray>`+)|\\*(?:<!--|(?<![\w/])@[^\s`]*[\w/])"
)
# Where a backslash keeps a bullet from being another block, and a later line from being a heading or a fence.
_OTHER_BLOCK = re.compile(r"\A(?=[>*+-]+\s)")
_HEADING = re.compile(r"\A(?:[ >]|[*+-] |\d+[.)] )*(?=#+(?:\s|$)|=+$|-+$|~~~)")


class Sharing:
    """The edits of one `share`. `harnesses` are those that the person uses. The caller saves `files`."""

    def __init__(self, root: str, harnesses: Sequence[Harness], target: str | None, heading: str) -> None:
        self.files: dict[str, ProjectFile] = {}
        self._root = root
        self._harnesses = harnesses
        self._target = target
        self._heading = heading.strip("# ") or placement.HEADING
        self._listing = Listing(root)

    def add(self, note: Note) -> tuple[ProjectFile, int]:
        """Returns the file and the bullet's line, which is 0 if the file holds the note already."""
        file = self.file_for(note)
        text = self._text_in(file, note)
        if placement.find(file.text, text, self._heading)[0]:
            return file, 0
        first, *rest = text.split("\n")
        comments = [blocks.check_comment(check) for check in _portable_checks(note, self._root)]
        return file, placement.add_bullet(file, [" ".join((first, *comments)), *rest], self._heading)

    def reason_to_keep(self, note: Note, file: ProjectFile) -> str:
        """Why this file cannot stand in for a note; empty if it can."""
        text = self._text_in(file, note)
        line, label = placement.find(file.text, text, self._heading)
        if (cut := loaded_files.cut_in(file.path, self._root)) and line >= cut[0]:
            return cut[1]
        if not note.workspace:
            return "it is global"
        if label:
            return f'its words stand under "{label}" there, which may change their meaning'
        if self._is_ignored(file.path):
            return f"git ignores {file.name}, so no teammate gets it"
        if not_loading := [row.name for row in self._harnesses if not self._loads(row, file.path)]:
            return f"{file.name} is not loaded by {', '.join(not_loading)}"
        merged, merged_label = placement.find(self._merged_text(file), text, self._heading)
        return "" if line and merged and not merged_label else "its line is not on the default branch yet"

    def _text_in(self, file: ProjectFile, note: Note) -> str:
        text = _portable(note.text, self._root)
        if note.paths and set(note.paths) != set(rules.scope_of(file.text).globs):
            text = f"For {', '.join(f'`{glob}`' for glob in note.paths)}: {text}"
        return _as_markdown(text)

    def _merged_text(self, file: ProjectFile) -> str:
        listed = git.run(self._root, "for-each-ref", "--format=%(refname)", *_DEFAULT_BRANCHES, check=False)
        present = os.fsdecode(listed.stdout).split()
        branch = next((name for name in _DEFAULT_BRANCHES if name in present), "")
        if not branch:
            return ""
        shown = git.run(self._root, "cat-file", "blob", f"{branch}:{file.name}", check=False)
        return decoding.decode(shown.stdout, "replace")

    def _is_ignored(self, path: str) -> bool:
        name, listing = agent_files.relative(path, self._root), self._listing
        return bool(listing.is_git and listing.would_ignore([name])) and name not in listing.index

    def _loads(self, harness: Harness, path: str) -> bool:
        if os.path.exists(path):
            loaded = loaded_files.loaded_from_project(harness, self._root, self._root)
            is_loaded = os.path.realpath(path) in map(os.path.realpath, loaded)
            return is_loaded or loaded_files.loads_when_touched(harness, path, self._root)
        name = agent_files.relative(path, self._root)
        displaced = any(os.path.exists(self._path(other)) for other in harness.displaced_by.get(name, ()))
        in_rules = name.startswith(tuple(f"{folder}/" for folder in harness.rule_folders))
        return in_rules or (name in harness.instruction_files and not displaced)

    def file_for(self, note: Note) -> ProjectFile:
        rule = self._rule_for(note.paths) if note.paths and not self._target else ""
        path = self._target or (rule if rule and not self._is_barred(rule) else self._main_file())
        real = os.path.realpath(path)
        if not (agent_files.is_agent_file(path) or real.lower().endswith((".md", ".mdc", ".markdown"))):
            raise StilltrueError("bad-file", f"{path} is not markdown. Name a file such as AGENTS.md.")
        if real not in self.files:
            # A diff of a link would name a file that git does not see change.
            shown = real if agent_files.stays_inside(path, self._root) else path
            self.files[real] = file = ProjectFile(shown, self._root)
            folder = next((name for name in rules.ENDINGS if f"/{file.name}".count(f"/{name}/")), "")
            if folder and not file.lines:
                file.insert(0, rules.opening(folder, note.paths))
        return self.files[real]

    def _main_file(self) -> str:
        present = {name.lower(): name for name in sorted(os.listdir(self._root), reverse=True)}
        paths = [self._path(present.get(name.lower(), name)) for name in _MAIN_FILES]
        paths = [path for path in paths if os.path.isfile(path)]
        return self._best([*map(self._file_with_rules, paths)] or [*map(self._path, _MAIN_FILES[:4])])

    def _is_barred(self, path: str) -> bool:
        return bool(foreign_lines.whole_file(os.path.realpath(path), agent_files.read(path).splitlines()))

    def _file_with_rules(self, path: str) -> str:
        """A file that is only `@docs/guide.md` keeps its rules there."""
        is_inside = agent_files.stays_inside(path, self._root)
        lines = agent_files.visible_lines(agent_files.read(path)) if is_inside else ()
        if all(line.lstrip().startswith(("@", "#")) for line in lines if line.strip()) and is_inside:
            return [*agent_files.with_imports([path], self._root)[1:], path][0]
        return path

    def _rule_for(self, globs: Sequence[str]) -> str:
        """In a folder that the team's agents read, and that git would take to them. Empty if there is none."""
        used = [row.rule_folders for row in self._harnesses] or [CLAUDE_CODE.rule_folders]
        names = [name for name in rules.ENDINGS if os.path.isdir(self._path(name))]
        names = names or [name for name in rules.ENDINGS if any(name in folders for folders in used)]
        if os.path.isfile(self._path("CLAUDE.md")):
            names += CLAUDE_CODE.rule_folders
        samples = {self._path(f"{name}/rule{rules.ENDINGS[name]}"): rules.ENDINGS[name] for name in names}
        if not samples or self._is_ignored(sample := self._best(list(samples))):
            return ""
        chosen, ending = os.path.dirname(sample), samples[sample]
        names = sorted(os.listdir(chosen)) if os.path.isdir(chosen) else []
        for path in (*self.files, *(os.path.join(chosen, name) for name in names if name.endswith(ending))):
            if not agent_files.stays_inside(path, self._root):
                continue
            scope = rules.scope_of(self.files[path].text if path in self.files else agent_files.read(path))
            if set(scope.globs) == set(globs) and not scope.always:
                return path
        stem = "-".join(re.findall(r"\w+", globs[0].lower())[:4]) or "paths"
        candidates = (os.path.join(chosen, f"{stem}{f'-{n}' * (n > 1)}{ending}") for n in count(1))
        return next(path for path in candidates if path not in self.files and not os.path.lexists(path))

    def _best(self, paths: Sequence[str]) -> str:
        """Of those that may be written and that git takes, the first that most of the person's harnesses load."""
        paths = [path for path in paths if not self._is_barred(path)] or paths
        paths = [path for path in paths if not self._is_ignored(path)] or paths
        return max(paths, key=lambda path: sum(self._loads(row, path) for row in self._harnesses))

    def _path(self, name: str) -> str:
        return os.path.join(self._root, *name.split("/"))


def _portable(text: str, root: str) -> str:
    """Without this machine's folders, which name the person and mean nothing in another clone."""
    for folder, instead in ((root, "."), (os.path.expanduser("~"), "~")):
        for spelling in {folder, folder.replace(os.sep, "/")} if len(folder) > 1 else ():
            text = re.sub(rf"(?<![\w/]){re.escape(spelling)}(?![\w-])", instead, text)
    return text


def _as_markdown(text: str) -> str:
    """A text that stays text as a bullet: it opens no comment or section, and imports no file."""
    lines = [plain(line).rstrip() for line in _OTHER_BLOCK.sub(r"\\", text.strip()).splitlines()]
    code = _fenced_lines(lines)
    for number, line in enumerate(lines):
        if number not in code:
            lines[number] = _INLINE.sub(_escaped, _HEADING.sub(r"\g<0>\\", line))
    return "\n".join(lines)


def _fenced_lines(lines: Sequence[str]) -> set[int]:
    """Empty if a block is unclosed, opens the bullet, or is another to a parser than to a reader of lines."""
    tokens = MarkdownIt().parse("\n".join(lines))
    parsed = {number for each in tokens if each.type == "fence" and each.map for number in range(*each.map)}
    scanned = {number for number, is_fenced in enumerate(fences.fenced([*lines, ""])) if is_fenced}
    return parsed if parsed == scanned and 0 not in parsed else set()


def _escaped(found: re.Match[str]) -> str:
    """A stray backtick would pair with a later one, and some harnesses take no notice of a backslash before it."""
    if found["stray"]:
        return "&#96;" * len(found["stray"])
    return found["code"] or f"`{found[0]}`"


def _portable_checks(note: Note, root: str) -> list[str]:
    """The declared checks that hold in any clone, without the marks of who made them and when."""
    found = []
    for check in map(spec.compile_check, note.specs):
        if not (check.derived or isinstance(check, Malformed)) and is_portable(check, root):
            spelt = spec.spell(check, marks=False)
            if _portable(spelt, root) == spelt:
                found.append(spelt)
    return found
