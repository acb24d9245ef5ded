import os

import pytest

from stilltrue.config.caller import is_agent

CLAUDE = {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
CLAUDE_HOOK = {**CLAUDE, "AI_AGENT": "claude-code_2-1-358_harness"}
SHELLS = [
    {**CLAUDE, "AI_AGENT": "claude-code_2-1-358_agent"},
    {"CLAUDE_CODE_CHILD_SESSION": "1"},
    {"AI_AGENT": "devin_3000-11-1_agent"},
    {"CURSOR_AGENT": "1"},
    {"GEMINI_CLI": "1"},
    {"COPILOT_CLI": "1", "COPILOT_AGENT_SESSION_ID": "a"},
    {"OPENCODE": "1", "AGENT": "1", "OPENCODE_PID": "7"},
    {"AI_AGENT": "pi", "PI_CODING_AGENT": "true", "PI_SESSION_ID": "a"},
    {"CODEX_THREAD_ID": "a", "CODEX_TOOL_CALL_ID": "b"},
    {**CLAUDE_HOOK, "CODEX_TOOL_CALL_ID": "b"},
]


@pytest.fixture
def judge(monkeypatch):
    def under(variables, terminal=False, **options):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(os, "isatty", lambda _: terminal)
        return is_agent(**options)

    return under


@pytest.mark.parametrize("in_hook", [False, True])
@pytest.mark.parametrize("variables", SHELLS)
def test_an_agents_shell_is_one_even_with_a_terminal(judge, variables, in_hook):
    assert judge(variables, terminal=True, in_hook=in_hook)


@pytest.mark.parametrize(
    "variables", [{}, CLAUDE_HOOK, {"CLAUDECODE": "1"}, {"CURSOR_TRACE_ID": "a"}, {"COPILOT_CLI": "1"}]
)
def test_a_hook_that_a_harness_started_is_not(judge, variables):
    assert not judge(variables, in_hook=True)


def test_an_ides_terminal_is_the_persons_and_an_older_claude_codes_shell_is_not(judge):
    assert not judge({"CLAUDECODE": "1"}, terminal=True)
    assert judge({"CLAUDECODE": "1"})
    assert judge({"CLAUDECODE": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}, terminal=True)
