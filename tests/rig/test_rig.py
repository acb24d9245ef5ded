import pytest

from tests.rig.harnesses import RUNNERS, Box, shell_step


@pytest.mark.harness
@pytest.mark.parametrize("harness", RUNNERS)
def test_a_scripted_command_runs_and_its_output_reaches_the_model(harness, tmp_path):
    script = [shell_step(harness, "expr 40000 + 2424"), "done"]
    result = RUNNERS[harness](Box(tmp_path / "box"), "add two numbers", script)
    assert result.returncode == 0, result.stderr
    assert result.saw("42424")
