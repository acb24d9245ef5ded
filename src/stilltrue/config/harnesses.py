"""One row of facts for each harness. Its dialect, installer and transcript reader hold only logic."""

from __future__ import annotations

import os


class Harness:
    """What is known of a harness without running it.

    `folder` is its name in a project and under the home folder; `moved_by` is the variable that moves the latter.
    `project_variables` tell a hook the project's folder, and `agent_variables` are set in the agent's shell.
    A prompt that opens with one of `report_tags` or `own_prompts` was written by the harness. `preamble_tags`
    wrap what it puts before the person's words, and its attachments follow `attachment_mark`.
    `editor_wrapper` has the headings above its editor's state and above the person's words.
    After a session start from one of `forgetting_sources` the agent has none of what it was given. A compaction
    with no session start shows as `compaction_event`, or as `compaction_mark` in the transcript.
    `instruction_files` are loaded from a project at the start, and so are the files under `rule_folders`.
    One of the former is left out beside any that it is `displaced_by`, and `names_setting` in the harness's
    settings.json can name others. `user_files` lie in its home; one that ends in a slash is a folder of rules.
    """

    def __init__(
        self,
        name: str,
        folder: str,
        *,
        moved_by: str = "",
        project_variables: tuple[str, ...] = (),
        agent_variables: tuple[str, ...] = (),
        turn_key: str,
        shows_messages: bool = True,
        report_tags: tuple[str, ...] = (),
        preamble_tags: tuple[str, ...] = (),
        own_prompts: tuple[str, ...] = (),
        attachment_mark: str = "",
        editor_wrapper: tuple[str, str] = ("", ""),
        forgetting_sources: tuple[str, ...] = ("compact", "clear"),
        compaction_event: str = "",
        compaction_mark: str = "",
        may_drop_start: bool = False,
        instruction_files: tuple[str, ...],
        rule_folders: tuple[str, ...] = (),
        displaced_by: dict[str, tuple[str, ...]] | None = None,
        names_setting: str = "",
        user_files: tuple[str, ...] = (),
        follows_imports: bool = False,
        loads_subfolders: bool = False,
    ) -> None:
        self.name = name
        self.folder = folder
        self.moved_by = moved_by
        self.project_variables = project_variables
        self.agent_variables = agent_variables
        self.turn_key = turn_key
        self.shows_messages = shows_messages
        self.report_tags = report_tags
        self.preamble_tags = preamble_tags
        self.own_prompts = own_prompts
        self.attachment_mark = attachment_mark
        self.editor_wrapper = editor_wrapper
        self.forgetting_sources = forgetting_sources
        self.compaction_event = compaction_event
        self.compaction_mark = compaction_mark
        self.may_drop_start = may_drop_start
        self.instruction_files = instruction_files
        self.rule_folders = rule_folders
        self.displaced_by = displaced_by or {}
        self.names_setting = names_setting
        self.user_files = user_files
        self.follows_imports = follows_imports
        self.loads_subfolders = loads_subfolders

    def home(self) -> str:
        """Its folder for this user. A variable that ends in CLI_HOME stands for the home folder itself."""
        moved = os.environ.get(self.moved_by) if self.moved_by else None
        if moved and not self.moved_by.endswith("CLI_HOME"):
            return moved
        return os.path.join(moved or os.path.expanduser("~"), self.folder)


CLAUDE_CODE = Harness(
    "claude-code",
    ".claude",
    moved_by="CLAUDE_CONFIG_DIR",
    project_variables=("CLAUDE_PROJECT_DIR",),
    agent_variables=("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "AI_AGENT"),
    turn_key="prompt_id",
    report_tags=("task-notification", "teammate-message"),
    preamble_tags=("system-reminder", "ide_opened_file", "ide_selection"),
    instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
    rule_folders=(".claude/rules",),
    displaced_by={"AGENTS.md": ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")},
    user_files=("CLAUDE.md", "rules/"),
    follows_imports=True,
    loads_subfolders=True,
)
DEVIN = Harness(
    "devin",
    ".devin",
    project_variables=("DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR"),
    agent_variables=("AI_AGENT",),
    turn_key="prompt_id",
    shows_messages=False,
    compaction_event="PostCompaction",
    instruction_files=("AGENTS.md", "AGENT.md", "AGENTS.local.md", "CLAUDE.md", ".cursorrules"),
    rule_folders=(".cursor/rules", ".windsurf/rules", ".devin/rules"),
    user_files=("~/.config/devin/AGENTS.md", "~/.claude/CLAUDE.md"),
    loads_subfolders=True,
)
CURSOR = Harness(
    "cursor",
    ".cursor",
    moved_by="CURSOR_DATA_DIR",
    project_variables=("CURSOR_PROJECT_DIR",),
    agent_variables=("CURSOR_AGENT",),
    turn_key="generation_id",
    shows_messages=False,
    own_prompts=("Briefly inform the user about the task result", "Perform any necessary follow-up"),
    compaction_event="preCompact",
    may_drop_start=True,
    instruction_files=("AGENTS.md", ".cursorrules", "CLAUDE.md", "CLAUDE.local.md"),
    rule_folders=(".cursor/rules",),
)
CODEX = Harness(
    "codex",
    ".codex",
    moved_by="CODEX_HOME",
    agent_variables=("CODEX_THREAD_ID", "CODEX_TOOL_CALL_ID", "CODEX_SANDBOX"),
    turn_key="turn_id",
    report_tags=("subagent_notification", "hook_prompt"),
    editor_wrapper=("# Context from my IDE setup", "## My request for Codex:"),
    instruction_files=("AGENTS.md", "AGENTS.override.md"),
    displaced_by={"AGENTS.md": ("AGENTS.override.md",)},
    user_files=("AGENTS.md",),
)
GEMINI = Harness(
    "gemini",
    ".gemini",
    moved_by="GEMINI_CLI_HOME",
    project_variables=("GEMINI_PROJECT_DIR",),
    agent_variables=("GEMINI_CLI",),
    turn_key="timestamp",
    preamble_tags=("hook_context",),
    attachment_mark="--- Content from referenced files ---",
    forgetting_sources=("compact", "clear", "resume"),
    compaction_event="PreCompress",
    compaction_mark='"text":"Got it. Thanks for the additional context!"',
    instruction_files=("GEMINI.md",),
    names_setting="fileName",
    user_files=("GEMINI.md",),
    follows_imports=True,
    loads_subfolders=True,
)
HARNESSES = {row.name: row for row in (CLAUDE_CODE, DEVIN, CURSOR, CODEX, GEMINI)}


def every(fact: str) -> tuple[str, ...]:
    """The values that any harness has for one of the facts that are lists."""
    return tuple(dict.fromkeys(value for row in HARNESSES.values() for value in getattr(row, fact)))
