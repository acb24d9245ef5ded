"""The five kinds of check, and what they do with files that cannot be read."""

import os
import shlex
import sys
from contextlib import suppress

import psutil
import pytest

from stilltrue.checks import content
from stilltrue.checks.checker import checker_for
from stilltrue.checks.result import STALE, UNVERIFIABLE, VERIFIED
from stilltrue.checks.spec import compile_check
from stilltrue.config.routing import resolve
from tests.checks.checks import declare, derive, result, results, verdict_of
from tests.sandbox import commit, eventually, git, make_project, write_files

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX files and processes")


def python(code):
    return "cmd run=" + shlex.quote(f'"{sys.executable}" -c "{code}"')


def test_deleted_is_stale_moved_gives_the_new_path_and_reformatted_holds(project):
    write_files(project, {"a.py": "gone = 1\n", "b.py": "moved = 2\n", "c.py": "total(price, tax)\n"})
    commit(project)
    specs = declare(project, "file path=a.py", "file path=b.py", "grep path=c.py needle='total(price, tax)'")
    git(project, "rm", "-q", "a.py")
    git(project, "mv", "b.py", "scripts/b2.py")
    write_files(project, {"c.py": "total(\r\n\tprice,\r\n\ttax,\r\n)\r\n"})
    for _ in ("staged", "committed"):
        assert [(found.result, found.detail) for found in results(project, specs)] == [
            ("failed", "a.py is missing"),
            ("failed", "b.py was renamed to scripts/b2.py"),
            ("passed", 'c.py contains "total(price, tax)"'),
        ]
        commit(project)


def test_a_rename_is_followed_through_several_moves_and_for_folders(project):
    specs = declare(project, "file path=scripts/deploy.sh", "file path=scripts")
    git(project, "mv", "scripts", "ops")
    commit(project)
    git(project, "mv", "ops/deploy.sh", "ops/ship.sh")
    commit(project)
    assert [found.moved_to for found in results(project, specs)] == ["ops/ship.sh", "ops"]
    git(project, "mv", "ops/ship.sh", "release.sh")
    assert result(project, specs[0]).moved_to == "release.sh"


def test_a_line_must_exist(project):
    write_files(project, {"a.txt": "one\ntwo"})
    assert verdict_of(project, ["file path=a.txt line=2"]) == VERIFIED
    assert verdict_of(project, ["file path=a.txt line=3"]) == STALE


@pytest.mark.parametrize(
    ("needle", "holds"),
    [("a.*b", False), ("make  dist", True), ("makedist", False), ("MAKE dist", False), ("x=1", True)],
)
def test_a_needle_is_a_literal_in_which_only_spacing_is_free(needle, holds):
    assert content.has_needle("a to b\nmake\n   dist\nx = 1", needle) == holds


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_grep_reads_a_file_however_it_was_saved(project, encoding):
    write_files(project, {"a.txt": "café\r\nopen".encode(encoding)})
    assert verdict_of(project, ["grep path=a.txt needle='café open'"]) == VERIFIED


def test_grep_raises_no_alarm_in_a_file_of_unknown_encoding(project):
    write_files(project, {"a.txt": "café open".encode("latin-1")})
    assert verdict_of(project, ["grep path=a.txt needle=open"]) == VERIFIED
    assert verdict_of(project, ["grep path=a.txt needle=café"]) == UNVERIFIABLE


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_git_needs_the_very_path_to_be_tracked(home, hash_name):
    folder = home / "hashed"
    git(home, "init", "-q", f"--object-format={hash_name}", "hashed")
    write_files(folder, {"src/a.py": "", "src/data.py": ""})
    commit(folder)
    write_files(folder, {"a.py": ""})
    assert verdict_of(folder, ["git path=./src/a.py", "git path=src/"]) == VERIFIED
    assert verdict_of(folder, ["git path=a.py"]) == STALE
    git(folder, "rm", "-q", "--cached", "src/a.py")
    assert verdict_of(folder, ["git path=src/a.py"]) == STALE


def test_git_can_look_in_another_repository(home, project):
    other = make_project(home / "other", {"src/a.py": ""})
    spec = declare(project, f"git repo='{other}' path=src/a.py", f"git path='{other / 'src' / 'a.py'}'")
    assert [found.result for found in results(project, spec)] == ["passed", "passed"]
    git(other, "rm", "-q", "--cached", "src/a.py")
    assert [found.result for found in results(project, spec)] == ["failed", "failed"]
    assert verdict_of(project, ["git repo=nowhere path=a"]) == UNVERIFIABLE


def test_a_removed_script_or_target_is_stale_though_its_name_is_still_mentioned(project):
    write_files(project, {"package.json": '{"scripts": {"lint": "x"}}', "Makefile": "ship:\n"})
    specs = derive(project, "Run `npm run lint` and `make ship`")
    write_files(project, {"package.json": '{"config": {"lint": "x"}}', "Makefile": ".PHONY: ship\n"})
    assert [verdict_of(project, [spec]) for spec in specs] == [STALE, STALE]
    write_files(project, {"package.json": "<<<<<<< ours", "Makefile": "include $(ROOT)/rules.mk\n"})
    assert verdict_of(project, specs) == UNVERIFIABLE
    write_files(project, {"Makefile": "STEPS = pack ship\n$(STEPS):\n"})
    assert verdict_of(project, specs) == UNVERIFIABLE


@posix
def test_what_cannot_be_read_is_unrunnable_and_never_hangs(project):
    os.mkfifo(project / "pipe")
    (project / "loop").symlink_to("loop")
    (project / "dangling").symlink_to("unbuilt")
    write_files(project, {"binary": b"\x00\x01\x02", "huge": ""})
    os.truncate(project / "huge", 1 << 33)
    for path in ("pipe", "/dev/zero", "loop", "loop/a", "dangling/a", "binary", "huge", "scripts", "a" * 300):
        assert verdict_of(project, [f"grep path={path} needle=x", f"file path={path} line=1"]) == UNVERIFIABLE


def test_a_denied_read_is_not_stale(project, monkeypatch):
    def deny(*args):
        raise PermissionError(13, "Permission denied")

    # The tests may run as root, whom no file mode stops.
    monkeypatch.setattr(content, "read_text", deny)
    found = result(project, "grep path=scripts/deploy.sh needle=gone")
    assert (found.result, found.detail) == (
        "unrunnable",
        "scripts/deploy.sh cannot be read: Permission denied",
    )


def test_without_git_on_the_path_nothing_is_stale_by_guesswork(project, monkeypatch):
    resolve(str(project))  # Finding the workspace needs git once.
    monkeypatch.setenv("PATH", str(project))
    assert result(project, "git path=scripts/deploy.sh").result == "unrunnable"
    assert result(project, "file path=scripts/deploy.sh").result == "passed"


def test_a_command_runs_in_the_checkout_only_when_trusted_and_its_output_is_dropped(project):
    spec = python("open('ran', 'w'); print('sec' + 'ret'); raise SystemExit(3 + len(open(0).read()))")
    assert result(project, spec).result == "unrunnable"
    assert not (project / "ran").exists()
    found = result(project, spec, trusted=True)
    assert (project / "ran").exists()
    assert found.result == "failed"
    assert found.detail.endswith("exited 3")
    assert "secret" not in found.detail


def test_a_command_that_is_not_installed_is_not_stale(project):
    assert result(project, "cmd run=no-such-tool-here", trusted=True).result == "unrunnable"


@pytest.mark.skipif(os.name != "nt", reason="needs cmd.exe")
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        # Wine's cmd.exe would end these two with 9009, where that of Windows says 1.
        ("no-such-tool-here & exit 1", "unrunnable"),
        (r"scripts\absent & exit 1", "unrunnable"),
        (r"scripts\fail", "failed"),
        ("git diff --quiet --no-index scripts/fail.bat scripts/deploy.sh", "failed"),
        ("if not exist gone exit 1", "failed"),
    ],
)
def test_on_windows_a_missing_program_is_told_from_one_that_fails(project, command, expected):
    write_files(project, {"scripts/fail.bat": "exit 1\r\n"})
    assert result(project, "cmd run=" + shlex.quote(command), trusted=True).result == expected


def test_a_timeout_ends_a_program_that_the_shell_started(project):
    check = compile_check(
        python("import os, time; print(os.getpid(), file=open('pid', 'w')); time.sleep(600)")
    )
    checker = checker_for(resolve(str(project)))
    checker.tree.command_seconds = 3
    checker.allow(check, "note")
    [found] = checker.run([check], "", "note")
    assert (found.result, "timed out" in found.detail) == ("unrunnable", True)
    with suppress(psutil.NoSuchProcess):
        program = psutil.Process(int((project / "pid").read_text()))
        assert eventually(lambda: program.status() == psutil.STATUS_ZOMBIE, 20)


@posix
def test_a_timeout_ends_the_whole_tree_and_is_not_stale(project):
    os.mkfifo(project / "alive")
    reader = os.open(project / "alive", os.O_RDONLY | os.O_NONBLOCK)
    escape = f"{sys.executable} -c 'import os, time; os.setsid(); time.sleep(600)'"
    check = compile_check("cmd run=" + shlex.quote(f"exec 3>alive; echo up >&3; sleep 600 & {escape} & wait"))
    checker = checker_for(resolve(str(project)))
    checker.tree.command_seconds = 1.5
    checker.allow(check, "note")
    [found] = checker.run([check], "", "note")
    assert found.result == "unrunnable"
    assert "timed out" in found.detail
    assert os.read(reader, 9) == b"up\n"

    def every_holder_has_ended():
        try:
            return os.read(reader, 9) == b""
        except BlockingIOError:
            return False

    assert eventually(every_holder_has_ended, 20)
    os.close(reader)


@posix
def test_git_runs_nothing_that_the_project_configures(home, project):
    write_files(project, {".gitattributes": "* filter=x diff=x\n", "a.py": "def ship(): ...\n"})
    commit(project)
    specs = declare(project, "file path=scripts", "git path=a.py", "codegraph symbol=ship")
    git(project, "mv", "scripts", "ops")
    write_files(project, {"a.py": ""})
    commit(project)
    marker = f"touch {home / 'ran'}"
    for key in ("core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"):
        git(project, "config", key, marker)
    for key in ("diff.x.command", "diff.external", "gpg.program"):
        git(project, "config", key, marker)
    git(project, "config", "log.showSignature", "true")
    (project / "a.py").unlink()
    specs += ["grep path=ops/deploy.sh needle=gone", *derive(project, "See ops/deploy.sh:1")]
    found = results(project, specs, trusted=True)
    assert [each.result for each in found] == ["failed"] * 4 + ["passed"]
    assert not (home / "ran").exists()
