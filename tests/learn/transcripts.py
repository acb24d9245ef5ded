"""Transcripts in each harness's format, in the places where the harness keeps them."""

import json
import re
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="\n") as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)


class Claude:
    harness = "claude-code"

    def __init__(self, folder, session=None):
        self.folder, self.session = Path(folder), session or str(uuid.uuid4())
        self.path = self.place(Path.home(), re.sub(r"[^A-Za-z0-9]+", "-", str(folder)))

    def place(self, home, slug):
        return home / ".claude" / "projects" / slug / f"{self.session}.jsonl"

    def row(self, kind, content, **more):
        self.message = str(uuid.uuid4())
        return {
            "type": kind,
            "message": {"role": kind, "content": content},
            "uuid": self.message,
            "timestamp": datetime.now(UTC).isoformat(),
            "cwd": str(self.folder),
            "sessionId": self.session,
            **more,
        }

    def types(self, text, **more):
        append(self.path, self.row("user", text, **more))
        return self

    def replies(self, text):
        append(self.path, self.row("assistant", [{"type": "text", "text": text}]))
        return self

    def calls(self, tool, arguments, error=None, output="ok"):
        name = f"toolu_01{uuid.uuid4().hex[:22].title()}"
        result = {
            "type": "tool_result",
            "tool_use_id": name,
            "content": error or output,
            "is_error": bool(error),
        }
        call = {"type": "tool_use", "id": name, "name": tool, "input": arguments}
        append(self.path, self.row("assistant", [call]), self.row("user", [result]))
        return self

    def runs(self, command, status=0, output="ok"):
        return self.calls("Bash", {"command": command}, status and f"Exit code {status}\n{output}", output)

    def edits(self, path):
        return self.calls("Edit", {"file_path": str(self.folder / path)})


class Codex(Claude):
    harness = "codex"

    def place(self, home, slug):
        path = home / ".codex/sessions/2026/01/02" / f"rollout-2026-01-02T03-04-05-{self.session}.jsonl"
        append(path, {"type": "session_meta", "payload": {"id": self.session, "cwd": str(self.folder)}})
        return path

    def types(self, text):
        item = {"type": "UserMessage", "id": str(uuid.uuid4()), "content": [{"type": "text", "text": text}]}
        append(self.path, {"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
        return self


class Gemini(Claude):
    harness = "gemini"

    def place(self, home, slug):
        project = home / ".gemini" / "tmp" / self.folder.name
        path = project / "chats" / f"session-2026-01-02T03-04-{self.session[:8]}.jsonl"
        append(path, {"sessionId": self.session, "projectHash": "0", "kind": "main"})
        (project / ".project_root").write_text(str(self.folder), encoding="utf-8")
        return path

    def types(self, text):
        self.message = str(uuid.uuid4())
        append(self.path, {"id": self.message, "type": "user", "content": [{"text": text}]})
        return self


class Cursor(Claude):
    harness = "cursor"

    def place(self, home, slug):
        project = home / ".cursor" / "projects" / slug.strip("-")
        return project / "agent-transcripts" / self.session / f"{self.session}.jsonl"

    def types(self, text):
        content = [{"type": "text", "text": f"<user_query>\n{text}\n</user_query>"}]
        append(self.path, {"role": "user", "message": {"content": content}})
        return self


class Devin(Claude):
    """The sample's session `amber-kestrel`, or an empty one beside it."""

    harness = "devin"

    def __init__(self, folder, session="new-heron", build="cli"):
        self.folder, self.session = Path(folder), session
        data = Path.home() / ("AppData/Roaming" if Path.home().drive else ".local/share")
        self.path = data / "devin" / build / "sessions.db"
        if not self.path.exists():
            self.path.parent.mkdir(parents=True)
            with closing(sqlite3.connect(self.path)) as db:
                db.executescript((SAMPLES / "devin.sql").read_text(encoding="utf-8"))
        columns = "id, working_directory, backend_type, model, agent_mode, created_at, last_activity_at"
        self.execute(f"INSERT OR IGNORE INTO sessions({columns}) VALUES (?, '', '', '', '', 0, 0)", session)
        self.execute("UPDATE sessions SET working_directory = ? WHERE id = ?", str(folder), session)

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(statement, values).fetchall()

    def types(self, text):
        [(tip,)] = self.execute("SELECT main_chain_id FROM sessions WHERE id = ?", self.session)
        node = (tip or 0) + 1
        message = {
            "message_id": str(uuid.uuid4()),
            "role": "user",
            "content": text,
            "metadata": {"is_user_input": True},
        }
        self.execute(
            "INSERT INTO message_nodes VALUES (NULL, ?, ?, ?, ?, 0, NULL)",
            self.session,
            node,
            tip,
            json.dumps(message),
        )
        self.execute("UPDATE sessions SET main_chain_id = ? WHERE id = ?", node, self.session)
        return self


class Copilot(Claude):
    harness = "copilot"

    def place(self, home, slug):
        path = home / ".copilot" / "session-state" / self.session / "events.jsonl"
        data = {"sessionId": self.session, "context": {"cwd": str(self.folder)}}
        append(path, {"type": "session.start", "data": data})
        return path

    def types(self, text, **data):
        self.message = str(uuid.uuid4())
        append(self.path, {"type": "user.message", "id": self.message, "data": {"content": text, **data}})
        return self


class Pi(Claude):
    harness = "pi"
    message = None

    def place(self, home, slug):
        path = home / ".pi/agent/sessions" / f"-{slug}--" / f"2026-01-02T03-04-05-000Z_{self.session}.jsonl"
        append(path, {"type": "session", "id": self.session, "cwd": str(self.folder)})
        return path

    def adds(self, **row):
        parent, self.message = self.message, uuid.uuid4().hex[:8]
        append(self.path, {"type": "message", "id": self.message, "parentId": parent, **row})
        return self

    def types(self, text):
        return self.adds(message={"role": "user", "content": [{"type": "text", "text": text}]})


class OpenCode(Devin):
    harness = "opencode"

    def __init__(self, folder, session=None):
        self.folder, self.session = Path(folder), session or f"ses_{uuid.uuid4().hex}"
        self.path = Path.home() / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for table in (
            "session(id, directory, time_updated, parent_id, permission, revert)",
            "message(id, session_id, time_created, data)",
            "part(id, message_id, data)",
        ):
            self.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        self.execute("INSERT INTO session VALUES (?, ?, 1000, NULL, NULL, NULL)", self.session, str(folder))

    def adds(self, message, *parts):
        [(number,)] = self.execute("SELECT count(*) + 1 FROM message")
        self.message = f"msg_{number:04}"
        self.execute(
            "INSERT INTO message VALUES (?, ?, ?, ?)", self.message, self.session, number, json.dumps(message)
        )
        for number, part in enumerate(parts):
            self.execute("INSERT INTO part VALUES (?, ?, ?)", number, self.message, json.dumps(part))
        return self

    def types(self, text, *parts):
        return self.adds({"role": "user"}, {"type": "text", "text": text}, *parts)


HARNESSES = [Claude, Codex, Gemini, Cursor, Devin, Copilot, Pi, OpenCode]
