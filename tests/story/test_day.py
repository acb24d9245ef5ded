"""A day's conversation in the harnesses' own terminal UIs. After the install, no second terminal is used."""

import re
import subprocess

import pytest

from tests.rig.harnesses import Box, require, shell_step
from tests.rig.terminal import terminal
from tests.sandbox import make_project, write_files


def id_of(text, shown):
    return re.search(rf'(\w{{8}}) "{re.escape(text)}', shown)[1]


@pytest.mark.harness
@pytest.mark.parametrize(("harness", "name"), [("claude", "claude-code"), ("codex", "codex")])
def test_a_day_of_remembering_forgetting_and_reviewing(programs, tmp_path, harness, name):
    require(harness)
    box = Box(tmp_path / "box")
    write_files(box.project, {"scripts/deploy.sh": "echo deploy\n"})
    make_project(box.project / "api")
    install = [programs / "stilltrue", "install-hooks", f"--harness={name}"]
    subprocess.run(install, env=box.env, cwd=box.project, check=True, capture_output=True)

    with terminal(harness, box) as morning:
        shown, model = morning.say("Remember that we deploy with `scripts/deploy.sh`, never by hand.")
        deploy = id_of("We deploy with", shown)
        assert f"To undo, type: stilltrue forget {deploy}" in shown
        assert f"is saved as {deploy}" in model

        shown, _ = morning.say("Remember, don't commit yet.")
        assert ("nothing is saved yet" in shown, deploy in shown) == (True, False)
        assert "stilltrue global" in morning.say("Remember that I prefer short answers.")[0]

        morning.say("Remember that the staging port is 8080.")
        assert (
            'It replaces "The staging port is 8080."'
            in morning.say("Remember that the staging port is now 9090.")[0]
        )

        morning.say("we squash-merge PRs. remember that.")
        squash = id_of("We squash-merge PRs.", shown := morning.say("forget that")[0])
        assert f"forgot {squash}" in shown
        assert "restored" in morning.say(f"stilltrue restore {squash}")[0]
        assert "stilltrue:" not in morning.say("forget the tests for now")[0]

        shown, _ = morning.say("Remember that we bill monthly <private>as Zorblax insists</private>")
        assert '"We bill monthly."' in shown
        morning.say("No, actually we use pnpm here. Never run npm.", shell_step(harness, "cd api"))
        morning.say("From now on, always restart the worker after a migration.")
        morning.say("thanks")

        shown, model = morning.say("stilltrue review")
        assert "2 wait for review" in shown
        assert "We use pnpm" not in model
        assert "rejected" in morning.say(f"stilltrue reject {id_of('Always restart', shown)}")[0]
        assert re.search(r'approved \w+ "We use pnpm', morning.say("stilltrue approve all")[0])

    with terminal(harness, box) as afternoon:
        shown, model = afternoon.say("how do we deploy?")
        assert ("never by hand" in model, "I prefer short answers." in model) == (True, True)
        assert "9090" in model
        assert deploy in afternoon.say("stilltrue why")[0]

        assert "forgot" in afternoon.say("Forget what I said about the staging port")[0]
        assert "pinned" in afternoon.say(f"stilltrue pin {squash}")[0]
        assert "nothing waits" in afternoon.say("stilltrue review")[0]

    kept = [path for path in (box.home / ".local/share/stilltrue").rglob("*") if path.is_file()]
    assert kept
    assert [path for path in kept if b"Zorblax" in path.read_bytes()] == []
