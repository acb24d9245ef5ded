"""A fake secret, and a search for every place that holds it."""

import subprocess

TOKEN = "gh" + "p_" + "Zq7Lm2Xv9Rt4Kb8Nc3Wd6Yh1Fj5Gs0Pa7Ue2"


def places_holding(text, home):
    """The names of the files in the store that hold `text`, and "git" if any git object does."""
    store, wanted = home / "stilltrue", text.lower().encode()
    found = {path.name for path in store.rglob("*") if path.is_file() and wanted in path.read_bytes().lower()}
    for git_dir in store.rglob(".git"):
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        if (
            wanted
            in subprocess.run(command, cwd=git_dir.parent, capture_output=True, check=True).stdout.lower()
        ):
            found.add("git")
    return sorted(found)
