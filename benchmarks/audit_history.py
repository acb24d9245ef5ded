"""`stilltrue audit` on lines that maintainers corrected because the code had changed, just before they did.

python benchmarks/audit_history.py --clones FOLDER
"""

from __future__ import annotations

import argparse
import hashlib
import json
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import corrections
import peers
import scratch_checkout
import timing
from corrections import Edit
from scratch_checkout import Block, git

# Or one move of a folder, named on fifty lines, would be most of a project's score.
LINES_A_COMMIT = 5
FATES = ("corrected", "reworded", "kept")


@dataclass
class Alarm:
    """A block that audit called stale, at the first of the judged commits where it did."""

    id: str
    place: str
    block: Block
    fate: str


@dataclass
class Score:
    commits: int = 0
    corrected: list[tuple[Edit, Block]] = field(default_factory=list)
    kept: dict[tuple[str, str], str] = field(default_factory=dict)
    alarms: dict[tuple[str, str], Alarm] = field(default_factory=dict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    scratch_checkout.add_arguments(parser)
    parser.add_argument(
        "--commits", type=int, default=8, help="how many to judge in each project (default: 8)"
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="judge only these clones")
    parser.add_argument(
        "--cases", action="store_true", help="also print each corrected line, with its evidence"
    )
    parser.add_argument("--readings", type=Path, help='lines of "ID true|false WHY", from reading the alarms')
    arguments = parser.parse_args()
    names = arguments.only or sorted(path.name for path in arguments.clones.iterdir() if path.is_dir())
    if not names:
        parser.error(f"{arguments.clones} holds no clone")
    readings = read_readings(arguments.readings) if arguments.readings else {}
    scores = {}
    for name in names:
        scores[name] = judge(arguments.clones / name, arguments.stilltrue, arguments.commits)
        if arguments.cases:
            print_cases(name, scores[name])
        print_alarms(scores[name], readings)
    report(scores, readings)


def mined(clone: Path) -> list[Edit]:
    """Mining reads every diff, so its result is kept for as long as the clone and the miner are the same."""
    if git(clone, "rev-parse", "--is-shallow-repository").strip() == "true":
        raise SystemExit(f"{clone} is a shallow clone. Run `git fetch --unshallow` in it.")
    key = _digest(git(clone, "rev-parse", "HEAD"), Path(corrections.__file__).read_text(encoding="utf-8"))
    cache = peers.CACHE / "corrections" / f"{clone.name}-{key}.json"
    if not cache.exists():
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_text(json.dumps([vars(edit) for edit in corrections.mine(clone)]))
    return [Edit(**edit) for edit in json.loads(cache.read_text())]


def judge(clone: Path, stilltrue: Path, commits: int) -> Score:
    edits = mined(clone)
    by_commit = defaultdict(list)
    for edit in edits:
        by_commit[edit.commit].append(edit)
    # The order of hashes is a random sample that is the same in every run.
    chosen = sorted({edit.commit for edit in edits if edit.kind})[:commits]
    ever_corrected = {(edit.file, edit.text) for edit in edits if edit.kind}
    score = Score(len(chosen))
    with tempfile.TemporaryDirectory() as folder:
        checkout = scratch_checkout.ScratchCheckout(clone, Path(folder), stilltrue)
        for commit in filter(chosen.__contains__, by_commit):
            cases = [edit for edit in by_commit[commit] if edit.kind]
            cases = sorted(cases, key=lambda edit: _digest(edit.text))[:LINES_A_COMMIT]
            files = sorted({edit.file for edit in cases})
            checkout.go_to_uncorrected(commit, files)
            blocks = checkout.audit(files)
            score.corrected += [(edit, blocks[edit.file][edit.line]) for edit in cases]
            for file in files:
                lines = (checkout.root / file).read_bytes().decode(errors="replace").split("\n")
                reworded = {edit.line for edit in by_commit[commit] if edit.file == file}
                fates = defaultdict(set)
                for number, block in blocks[file].items():
                    corrected = (file, lines[number - 1].strip()) in ever_corrected
                    fates[block].add(
                        "corrected" if corrected else "reworded" if number in reworded else "kept"
                    )
                for block, found in fates.items():
                    _record(score, clone.name, commit, file, block, min(found, key=FATES.index))
    return score


def _record(score: Score, project: str, commit: str, file: str, block: Block, fate: str) -> None:
    """A block counts once, however many of the judged commits have it."""
    if fate == "kept" and block.verdict != "unread" and score.kept.get((file, block.text)) != "stale":
        score.kept[file, block.text] = block.verdict
    if block.verdict == "stale":
        # A reading holds for one commit: at an earlier one the same block may have been true.
        alarm = Alarm(
            _digest(commit, file, block.text), f"{project} {commit[:10]} {file}:{block.line}", block, fate
        )
        score.alarms.setdefault((file, block.text), alarm)


def read_readings(path: Path) -> dict[str, str]:
    rows = [line.split() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    for row in rows:
        if row[1:2] not in (["true"], ["false"]):
            raise SystemExit(f'{path}: "{" ".join(row)}" is not "ID true|false WHY".')
    return {row[0]: row[1] for row in rows}


def print_cases(name: str, score: Score) -> None:
    for edit, block in score.corrected:
        print(f"Case, {block.verdict}: {name} {edit.commit[:10]} {edit.file}:{edit.line}")
        print(f"    - {edit.text}\n    + {edit.successor}")
        print(f"    {edit.kind} {edit.subject}, written in {edit.written[:10]}: {edit.evidence}")
        print(f"    audit: {block.reasons}")


def print_alarms(score: Score, readings: dict[str, str]) -> None:
    for alarm in score.alarms.values():
        print(f"Alarm {alarm.id}, {alarm.fate}, {readings.get(alarm.id, 'not read')}: {alarm.place}")
        print(f"    {alarm.block.text}\n    audit: {alarm.block.reasons}", flush=True)


def report(scores: dict[str, Score], readings: dict[str, str]) -> None:
    print()
    groups = {name: [score] for name, score in scores.items()} | {"all": list(scores.values())}
    rows = []
    for name, group in groups.items():
        verdicts = Counter(block.verdict for score in group for _, block in score.corrected)
        kept = Counter(verdict for score in group for verdict in score.kept.values())
        commits = sum(score.commits for score in group)
        shares = [_share(verdicts[verdict], verdicts.total()) for verdict in ("stale", "verified")]
        rows.append([name, commits, verdicts.total(), *shares, kept.total(), kept["verified"], kept["stale"]])
    header = (
        "project",
        "commits",
        "corrected lines",
        "caught",
        "false greens",
        "kept blocks",
        "verified",
        "stale",
    )
    timing.print_table(header, rows)

    corrected = [case for score in scores.values() for case in score.corrected]
    slices = {kind: [b for e, b in corrected if e.kind == kind] for kind in ("path", "name", "value")}
    slices["after the code"] = [block for edit, block in corrected if edit.late]
    slices["with the code"] = [block for edit, block in corrected if not edit.late]
    columns = ("stale", "verified", "partly checked", "unverifiable", "unread")
    rows = []
    for name, blocks in slices.items():
        verdicts = Counter(block.verdict for block in blocks)
        rows.append([name, len(blocks), *(_share(verdicts[verdict], len(blocks)) for verdict in columns)])
    timing.print_table(("corrected", "lines", *columns), rows)

    alarms = [alarm for score in scores.values() for alarm in score.alarms.values()]
    rows = []
    for fate in (*FATES, "all"):
        read = Counter(readings.get(alarm.id) for alarm in alarms if fate in (alarm.fate, "all"))
        true = _share(read["true"], read["true"] + read["false"])
        rows.append([fate, read.total(), true, read["false"], read[None]])
    timing.print_table(("block was", "alarms", "read as true", "read as false", "not read"), rows)


def _share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.0%})" if whole else "0"


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:8]


if __name__ == "__main__":
    main()
