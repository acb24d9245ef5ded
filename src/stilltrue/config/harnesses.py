"""One row of facts for each harness. Its dialect, installer and transcript reader hold only logic."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping


class Harness:
    """What is known of a harness without running it. Each subclass overrides the defaults that do not hold."""

    name: str
    folder: str  # in a project, and under the home folder
    user_folder = ""  # the latter, if it is another
    moved_by = ""  # the variable that moves the latter
    project_variables: tuple[str, ...] = ()  # tell a hook the project's folder
    agent_variables: tuple[str, ...] = ()  # are set in the agent's shell
    session_variable = ""  # gives that shell its session's id
    hook_variables: tuple[str, ...] = ()  # the agent variables that its hooks get too
    other_programs: tuple[str, ...] = ()  # start it, besides those that begin with its name
    reads_piped_prompt = False  # so a run with no terminal is headless
    has_several_folders = False  # the person may open more than one in a session's window

    # Any of these shows that a payload is its own, when the hook's command names no harness.
    own_keys: tuple[str, ...] = ()
    own_events: tuple[str, ...] = ()
    transcript_prefixes: tuple[str, ...] = ()

    turn_key: str
    most_output = 9000  # the bytes of a hook's answer
    shows_messages = True
    sends_failed_calls = True  # to the tool hook; if not, they are read from its transcript
    path_mark = ""  # may open a path that a tool is given, and is no part of it
    may_drop_start = False  # the context that session start gives

    report_tags: tuple[str, ...] = ()  # open a prompt that the harness wrote
    own_prompts: tuple[str, ...] = ()  # and so do these words
    preamble_tags: tuple[str, ...] = ()  # wrap what it puts before the person's words
    attachment_mark = ""  # stands between those and the attachments
    editor_wrapper = ("", "")  # the headings above its editor's state, and above the person's words

    # After a session start from one of these, the agent has none of what it was given.
    forgetting_sources: tuple[str, ...] = ("compact", "clear")
    compaction_event = ""  # for a compaction with no session start
    compaction_mark = ""  # in the transcript, for one with no event

    instruction_files: tuple[str, ...]  # are loaded from a project at the start
    rule_folders: tuple[str, ...] = ()  # and so are the files under these
    displaced_by: Mapping[str, tuple[str, ...]] = {}  # an instruction file is left out beside these
    displaced_from_above = False  # or below them, even outside the project
    most_bytes = 0  # of all a project's instruction files together, if it has a limit
    settings_files: tuple[str, ...] = ("settings.json",)  # in its folders. They may have these keys:
    names_setting = ""  # names other instruction files
    excludes_setting = ""  # has globs of files to leave out
    bytes_setting = ""  # moves `most_bytes`
    user_files: tuple[str, ...] = ()  # in its home; a name that ends in a slash is a folder of rules
    follows_imports = False
    loads_subfolders = False

    def home(self) -> str:
        """Its folder for this user. A variable that ends in CLI_HOME stands for the home folder itself."""
        moved = os.environ.get(self.moved_by) if self.moved_by else None
        if moved and not self.moved_by.endswith("CLI_HOME"):
            return moved
        return os.path.join(moved or os.path.expanduser("~"), self.user_folder or self.folder)

    def unquoted(self, prompt: str) -> str:
        """The prompt of a headless run, as it was typed."""
        return prompt


class _ClaudeCode(Harness):
    name = "claude-code"
    folder = ".claude"
    moved_by = "CLAUDE_CONFIG_DIR"
    project_variables = ("CLAUDE_PROJECT_DIR",)
    agent_variables = ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "AI_AGENT")
    session_variable = "CLAUDE_CODE_SESSION_ID"
    turn_key = "prompt_id"
    sends_failed_calls = False
    report_tags = ("task-notification", "teammate-message")
    preamble_tags = ("system-reminder", "ide_opened_file", "ide_selection")
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    rule_folders = (".claude/rules",)
    displaced_by: Mapping[str, tuple[str, ...]] = {
        "AGENTS.md": ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    }
    displaced_from_above = True
    settings_files = ("settings.json", "settings.local.json")
    excludes_setting = "claudeMdExcludes"
    user_files = ("CLAUDE.md", "rules/")
    follows_imports = True
    loads_subfolders = True


class _Devin(Harness):
    name = "devin"
    folder = ".devin"
    project_variables = ("DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
    agent_variables = ("AI_AGENT",)
    own_events = ("PostCompaction",)
    turn_key = "prompt_id"
    shows_messages = False
    compaction_event = "PostCompaction"
    instruction_files = ("AGENTS.md", "AGENT.md", "AGENTS.local.md", "CLAUDE.md", ".cursorrules")
    rule_folders = (".cursor/rules", ".windsurf/rules", ".devin/rules")
    user_files = ("~/.config/devin/AGENTS.md", "~/.claude/CLAUDE.md")
    loads_subfolders = True


class _Cursor(Harness):
    name = "cursor"
    folder = ".cursor"
    moved_by = "CURSOR_DATA_DIR"
    project_variables = ("CURSOR_PROJECT_DIR",)
    agent_variables = ("CURSOR_AGENT",)
    session_variable = "CURSOR_CONVERSATION_ID"
    other_programs = ("agent",)
    has_several_folders = True
    own_keys = ("cursor_version", "workspace_roots")
    turn_key = "generation_id"
    shows_messages = False
    own_prompts = ("Briefly inform the user about the task result", "Perform any necessary follow-up")
    compaction_event = "preCompact"
    may_drop_start = True
    instruction_files = ("AGENTS.md", ".cursorrules", "CLAUDE.md", "CLAUDE.local.md")
    rule_folders = (".cursor/rules",)


class _Codex(Harness):
    name = "codex"
    folder = ".codex"
    moved_by = "CODEX_HOME"
    agent_variables = ("CODEX_THREAD_ID", "CODEX_TOOL_CALL_ID", "CODEX_SANDBOX")
    session_variable = "CODEX_THREAD_ID"
    own_keys = ("turn_id",)
    transcript_prefixes = ("rollout-",)
    turn_key = "turn_id"
    report_tags = ("subagent_notification", "hook_prompt")
    editor_wrapper = ("# Context from my IDE setup", "## My request for Codex:")
    instruction_files = ("AGENTS.md", "AGENTS.override.md")
    displaced_by: Mapping[str, tuple[str, ...]] = {"AGENTS.md": ("AGENTS.override.md",)}
    most_bytes = 32 << 10
    settings_files = ("config.toml",)
    bytes_setting = "project_doc_max_bytes"
    user_files = ("AGENTS.md", "AGENTS.override.md")

    def is_scripted(self, meta: object) -> bool:
        """Whether the payload of a transcript's first row says that it is a headless run."""
        return isinstance(meta, dict) and (
            meta.get("source") == "exec" or meta.get("originator") == "codex_exec"
        )


class _Gemini(Harness):
    name = "gemini"
    folder = ".gemini"
    moved_by = "GEMINI_CLI_HOME"
    project_variables = ("GEMINI_PROJECT_DIR",)
    agent_variables = ("GEMINI_CLI",)
    reads_piped_prompt = True
    own_events = ("BeforeAgent", "AfterAgent", "AfterTool", "PreCompress")
    transcript_prefixes = ("session-20",)
    turn_key = "timestamp"
    preamble_tags = ("hook_context",)
    attachment_mark = "--- Content from referenced files ---"
    forgetting_sources = ("compact", "clear", "resume")
    compaction_event = "PreCompress"
    compaction_mark = '"text":"Got it. Thanks for the additional context!"'
    instruction_files = ("GEMINI.md",)
    names_setting = "fileName"
    user_files = ("GEMINI.md",)
    follows_imports = True
    loads_subfolders = True


class _Copilot(Harness):
    name = "copilot"
    folder = ".github"
    user_folder = ".copilot"
    moved_by = "COPILOT_HOME"
    project_variables = ("COPILOT_PROJECT_DIR",)
    agent_variables = ("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI")
    session_variable = "COPILOT_AGENT_SESSION_ID"
    hook_variables = ("COPILOT_CLI",)
    own_keys = ("timestamp",)  # Gemini's have it too, and it comes first.
    turn_key = "timestamp"
    most_output = 18_000  # The context is there twice, for the CLI and for VS Code.
    report_tags = ("system_notification",)
    compaction_event = "PreCompact"
    instruction_files = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
    rule_folders = (".claude/rules",)
    user_files = ("copilot-instructions.md",)


class _WithPlugin(Harness):
    turn_key = "prompt_id"
    compaction_event = "compaction"
    instruction_files = ("AGENTS.md", "CLAUDE.md")
    displaced_by: Mapping[str, tuple[str, ...]] = {"CLAUDE.md": ("AGENTS.md",)}
    user_files = ("AGENTS.md",)


class _OpenCode(_WithPlugin):
    name = "opencode"
    folder = ".opencode"
    session_variable = "OPENCODE_SESSION_ID"
    agent_variables = ("OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID")
    displaced_from_above = True

    def home(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), self.name)

    def unquoted(self, prompt: str) -> str:
        """`opencode run` puts an argument that has spaces in quotes."""
        return prompt[1:-1].replace('\\"', '"') if prompt[:1] == '"' == prompt[-1:] else prompt


class _Pi(_WithPlugin):
    name = "pi"
    folder = ".pi"
    user_folder = ".pi/agent"
    moved_by = "PI_CODING_AGENT_DIR"
    session_variable = "PI_SESSION_ID"
    path_mark = "@"
    agent_variables = ("PI_SESSION_ID", "PI_CODING_AGENT")


CLAUDE_CODE, DEVIN, CURSOR, CODEX, GEMINI = _ClaudeCode(), _Devin(), _Cursor(), _Codex(), _Gemini()
COPILOT, OPENCODE, PI = _Copilot(), _OpenCode(), _Pi()
HARNESSES = {row.name: row for row in (CLAUDE_CODE, DEVIN, CURSOR, CODEX, GEMINI, COPILOT, OPENCODE, PI)}


def every(fact: Callable[[Harness], tuple[str, ...]]) -> tuple[str, ...]:
    """The values that any harness has for one of the facts that are lists."""
    return tuple(dict.fromkeys(value for row in HARNESSES.values() for value in fact(row)))
