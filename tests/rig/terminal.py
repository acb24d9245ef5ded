"""Drive a real harness's interactive terminal UI through tmux, against MockModel."""

import json
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager

import pytest

from tests.rig.harnesses import DUMMY_KEY, REQUIRED, launch_spec, strings
from tests.rig.mock_model import MockModel

_FLAGS = {
    "claude": ["--permission-mode", "dontAsk", "--allowedTools", "Bash,Read"],
    "codex": ["--dangerously-bypass-hook-trust", "--no-alt-screen"],
}
_READY = {
    "claude": "don't ask",
    "codex": "mock-model",
    "gemini": "Type your message",
    "copilot": "commands",
    "opencode": "Ask anything",
    "pi": "%/128k",
}
_SECONDS = 90


class Terminal:
    def __init__(self, tmux, mock):
        self._tmux = tmux
        self.mock = mock
        self._turns = 0

    def screen(self):
        """What the person sees, with what has scrolled away."""
        return self._tmux("capture-pane", "-p", "-J", "-S", "-")

    def wait_for(self, words, times=1):
        return self._wait(lambda screen: screen.count(words) >= times, f"{words!r} never showed")

    def _wait(self, is_ready, failure):
        deadline = time.monotonic() + _SECONDS
        while not is_ready(screen := self.screen()):
            assert time.monotonic() < deadline, f"{failure}:\n{screen}"
            time.sleep(0.15)  # Each look starts a tmux, which competes with the harness.
        return screen

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def type(self, text):
        # Word by word, or the harness takes it for a paste.
        for start in range(0, len(text), 20):
            self.press("-l", "--", text[start : start + 20].replace(";", "\\;"))
        self.wait_for(text[-20:].strip())
        time.sleep(0.5)

    def say(self, prompt, *steps):
        """One turn. Returns what the screen shows of it, and the text that is new to the model."""
        self._turns += 1
        reply = f"Reply number {self._turns}."
        self.mock.script[:] = [*steps, reply]
        before = set(strings(self.mock.requests[-1:]))
        self.type(prompt)
        self.press("Enter")
        shown = self.wait_for(reply).rpartition(reply)[0].rpartition(f"Reply number {self._turns - 1}.")[2]
        self._wait(lambda screen: "esc to interrupt" not in screen, "the turn never ended")
        new = [text for text in strings(self.mock.requests[-1]) if text not in before]
        return " ".join(shown.split()), "\n".join(new)


@contextmanager
def terminal(harness, box):
    """A new interactive session, on a tmux server of its own."""
    if not shutil.which("tmux"):
        (pytest.fail if REQUIRED else pytest.skip)("tmux is not installed")
    if onboard := {"claude": _onboard_claude, "codex": _onboard_codex, "copilot": _onboard_copilot}.get(
        harness
    ):
        onboard(box)
    with ExitStack() as stack:
        mock = stack.enter_context(MockModel())
        argv, env = launch_spec(harness, box, mock)
        # A socket's path must be short, which the box's is not.
        env["TMUX_TMPDIR"] = stack.enter_context(tempfile.TemporaryDirectory())

        def tmux(*args):
            line = ["tmux", "-u", "-L", "stilltrue-rig", "-f", "/dev/null", *args]
            return subprocess.run(line, env=env, capture_output=True, encoding="utf-8").stdout

        command = shlex.join([*argv, *_FLAGS.get(harness, ())])
        tmux("new-session", "-d", "-x", "160", "-y", "200", "-c", box.project, command)
        stack.callback(tmux, "kill-server")
        session = Terminal(tmux, mock)
        session.wait_for(_READY[harness])
        yield session


def _onboard_claude(box):
    """The answers that a person gives once, at the first start."""
    path = box.home / ".claude.json"
    state = json.loads(path.read_bytes()) if path.exists() else {}
    state.update(hasCompletedOnboarding=True, customApiKeyResponses={"approved": [DUMMY_KEY[-20:]]})
    state.setdefault("projects", {}).setdefault(str(box.project), {})["hasTrustDialogAccepted"] = True
    box.write(path, state)


def _onboard_codex(box):
    path = box.home / ".codex" / "config.toml"
    config = path.read_text(encoding="utf-8") if path.exists() else ""
    if "trust_level" not in config:
        box.write(path, f'{config}\n[projects."{box.project}"]\ntrust_level = "trusted"\n')


def _onboard_copilot(box):
    box.write(box.home / ".copilot" / "config.json", {"trustedFolders": [str(box.project)]})
