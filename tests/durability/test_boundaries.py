"""Random sessions in three projects under two profiles: nothing crosses a boundary, and nothing is lost."""

import json
import random
import re

import pytest

from stilltrue import Memory
from tests.hooks.payloads import deliver, payload, tool_call
from tests.learn.model.fake import FakeModel
from tests.learn.transcripts import Claude
from tests.machines import history, make_remote
from tests.sandbox import cli, git, make_project, write_files

PROFILES = {"shop": "corporate", "bank": "corporate", "hobby": "personal"}
CONFIG = """
auto_sync = false
dream = false
profile = "personal"
[profiles.corporate]
remote = '{home}/corporate.git'
model_command = '{corporate}'
[profiles.personal]
remote = '{home}/personal.git'
model_command = '{personal}'
[[workspaces]]
remote = "example.com/bank/*"
profile = "corporate"
model = "off"
[[workspaces]]
remote = "example.com/shop/*"
profile = "corporate"
"""
# Each word names the project that it was said in, or is private.
WORD = re.compile(r"(shop|bank|hobby|hush)x\d+q")
WORDINGS = (
    "we always deploy to {}",
    "all projects in this monorepo use {}",
    "you must always answer me in {}",
)
ACTIONS = (
    "start",
    "move",
    "move",
    "remember",
    "remember",
    "private",
    "correct",
    "agent",
    "read",
    "stop",
    "share",
)


def owners(text):
    return set(WORD.findall(text))


class Chat:
    def __init__(self, home, project, number):
        self.project, self.folder, self.id = project, home / project, f"s{number}"
        self.transcript = Claude(self.folder, self.id)
        self.fire("start")

    def fire(self, hook, **more):
        sent = payload(
            "claude-code", hook, self.folder, self.id, transcript_path=str(self.transcript.path), **more
        )
        answer = deliver(hook, sent)
        hook_context = json.dumps(answer.get("hookSpecificOutput"))
        assert owners(hook_context) <= {self.project}
        return answer.get("systemMessage", "")

    def says(self, prompt):
        self.transcript.types(prompt)
        return self.fire("prompt", prompt=prompt)

    def runs(self, *arguments):
        shell = {"AI_AGENT": "claude-code_agent", "CLAUDE_CODE_SESSION_ID": self.id}
        result = cli(*arguments, env=shell, cwd=self.folder)
        assert owners(json.dumps(result)) <= {self.project}
        return result


@pytest.mark.parametrize("seed", range(2))
def test_no_word_crosses_a_boundary_and_no_saved_note_is_lost(home, seed):
    chance = random.Random(seed)
    models = {profile: FakeModel(home / f"{profile}-model") for profile in ("corporate", "personal")}
    remotes = {profile: make_remote(home / f"{profile}.git") for profile in models}
    commands = {profile: model.command for profile, model in models.items()}
    write_files(home, {"stilltrue/config/config.toml": CONFIG.format(home=home.as_posix(), **commands)})
    for name in PROFILES:
        make_project(
            home / name, {"a.py": "", "CLAUDE.md": "# Rules\n"}, f"git@example.com:{name}/{name}.git"
        )
    chats = [Chat(home, name, name) for name in PROFILES]
    saved = set()
    for step, action in enumerate(chance.sample(ACTIONS * 3, 3 * len(ACTIONS))):
        chat = chance.choice(chats)
        word, secret, memory = f"{chat.project}x{step}q", f"hushx{step}q", Memory(home / chat.project)
        text = chance.choice(WORDINGS).format(word)
        if action == "start":
            chats.append(Chat(home, chance.choice(list(PROFILES)), step))
        elif action == "move":
            chat.folder = chat.transcript.folder = home / chance.choice(list(PROFILES))
        elif action == "remember":
            assert word in chat.says(f"Remember that {text}.")
            saved.add(word)
        elif action == "private":
            chat.says(f'Remember that {text} <PRIVATE reason="nda">as {secret} asks')
            chat.transcript.runs(f"npm test {secret}", 1).runs(f"pnpm test {secret}").replies(
                f"Done, {secret}."
            )
            write_files(home, {"old.md": f"- Old {word}\n<private>\n\n- Older {secret}\n</private>\n"})
            memory.import_notes(home / "old.md")
            memory.retain(
                f"Tagged {word}", tags=["<private>a", f"{secret}</private>"], when=[f"<private>{secret}"]
            )
            saved.add(word)
        elif action == "correct":
            chat.says(f"No, never use npm for {word}, always use pnpm.")
        elif action == "agent":
            chat.runs("retain", text, "--global", "--paths", "a.py")
            chat.runs("list")
            saved.add(word)
        elif action == "read":
            chat.fire("tool", **tool_call("claude-code", "read", chat.folder / "a.py"))
        elif action == "stop":
            chat.fire("stop")
        elif notes := sorted(memory.list(), key=lambda note: note.text):
            memory.share(chance.choice(notes).id, to="CLAUDE.md")
            git(home / chat.project, "checkout", "CLAUDE.md")

    for chat in chats:
        chat.fire("stop")
    Memory(home).extract(all_sessions=True)
    kept = ""
    for name in PROFILES:
        memory = Memory(home / name)
        texts = " ".join(note.text for status in ("active", "proposed") for note in memory.list(status))
        assert owners(texts) <= {name}
        kept += texts
        memory.sync()
        Chat(home, name, f"last-{name}")
    assert {word for word in saved if word not in kept} == set()
    for profile, model in models.items():
        own = {name for name in PROFILES if PROFILES[name] == profile}
        files = [path for path in (home / "stilltrue").glob(f"*/{profile}/**/*") if path.is_file()]
        assert owners("".join(path.read_text("latin-1") for path in files)) <= own
        assert owners(history(remotes[profile])) <= own
        assert owners("".join(model.prompts(None))) <= own - {"bank"}
    assert any(owners("".join(model.prompts(None))) for model in models.values())
