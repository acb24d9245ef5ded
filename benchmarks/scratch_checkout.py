"""A throwaway working tree of a clone, and what `stilltrue audit` says of its lines. The clone is only read."""

from __future__ import annotations

import argparse
import bisect
import json
import os
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import peers
import timing

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def git(folder: Path, *arguments: str) -> str:
    argv = ["git", "-c", "core.quotePath=false", "-C", folder, *arguments]
    return timing.Command(argv, env=ENVIRONMENT).run()[1]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clones", type=Path, required=True, help="a folder of full clones, bare or not")
    parser.add_argument(
        "--stilltrue",
        type=lambda path: Path(path).absolute(),
        default=shutil.which("stilltrue", path=Path(sys.executable).parent),
        help="the program to measure (default: the one beside this Python)",
    )


@dataclass(frozen=True)
class Block:
    """A bullet, paragraph or row as audit reports it. A line that it does not report has the verdict "unread"."""

    line: int
    text: str
    verdict: str
    reasons: str = ""
    not_found: tuple[str, ...] = ()


class ScratchCheckout:
    def __init__(self, clone: Path, folder: Path, stilltrue: Path) -> None:
        self.root = folder / clone.name
        self._stilltrue = stilltrue
        self._environment = peers.sandbox(folder / "home")
        git(
            folder,
            "clone",
            "-q",
            "--shared",
            "--no-checkout",
            "--no-tags",
            str(clone.resolve()),
            str(self.root),
        )
        # A clone's later commits must be out of the product's sight.
        git(self.root, "remote", "remove", "origin")
        self._branch = git(self.root, "branch", "--show-current").strip() or "main"

    def go_to(self, commit: str) -> None:
        git(self.root, "checkout", "-qf", "-B", self._branch, commit)

    def go_to_uncorrected(self, commit: str, files: Iterable[str]) -> None:
        """The commit as it would have been had its author forgotten these files."""
        self.go_to(commit)
        git(self.root, "checkout", "-q", f"{commit}^", "--", *files)
        author = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")
        tree = git(self.root, "write-tree").strip()
        made = git(self.root, *author, "commit-tree", "-p", f"{commit}^", "-m", "Change the code", tree)
        git(self.root, "reset", "-q", "--soft", made.strip())

    def audit(self, files: list[str]) -> dict[str, dict[int, Block]]:
        """For each file, the block of each line that holds a word."""
        argv = [self._stilltrue, "audit", "--json", *files]
        command = timing.Command(argv, env=self._environment, cwd=self.root, statuses=(0, 1))
        findings = json.loads(command.run()[1])
        if not isinstance(findings, list):
            raise SystemExit(f"audit failed in {self.root.name}: {findings}")
        return {file: self._blocks(file, findings) for file in files}

    def _blocks(self, file: str, findings: list[dict]) -> dict[int, Block]:
        path = (self.root / file).resolve()
        names = {name for name in {each["file"] for each in findings} if (self.root / name).resolve() == path}
        found = sorted((_block(each) for each in findings if each["file"] in names), key=lambda b: b.line)
        blocks = {}
        for number, text in enumerate(path.read_bytes().decode(errors="replace").split("\n"), 1):
            if letters := _letters(text):
                before = bisect.bisect_right(found, number, key=lambda block: block.line)
                last = found[before - 1] if before else None
                # A finding gives only its first line; the lines that it goes on to are in its text.
                runs_on = last and blocks.get(number - 1) is last and letters in _letters(last.text)
                covered = last and (last.line == number or runs_on)
                blocks[number] = last if covered else Block(number, text.strip(), "unread")
        return blocks


def _block(finding: dict) -> Block:
    partly = finding["verdict"] == "verified" and finding.get("unchecked")
    failed = [check["detail"] for check in finding["checks"] if check["result"] == "failed"]
    reasons = "; ".join(failed or [check["detail"] for check in finding["checks"]])
    return Block(
        finding["line"],
        finding["text"],
        "partly checked" if partly else finding["verdict"],
        reasons,
        tuple(finding.get("not_found", ())),
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
