"""Each harness's hook calls, in the shapes that it sends."""

import json
import os
import uuid

from tests.programs import execute

HARNESSES = ("claude-code", "devin", "cursor", "codex", "gemini", "copilot", "opencode", "pi")
WITH_PLUGIN = ("opencode", "pi")
PROGRAMS = {
    "start": "stilltrue-session-start",
    "prompt": "stilltrue-prompt",
    "stop": "stilltrue-stop",
    "tool": "stilltrue-tool",
}
_EVENTS = {
    "cursor": ("sessionStart", "beforeSubmitPrompt", "stop", "postToolUse"),
    "gemini": ("SessionStart", "BeforeAgent", "AfterAgent", "AfterTool"),
    **dict.fromkeys(WITH_PLUGIN, tuple(PROGRAMS)),
}


def event_name(harness, hook):
    names = _EVENTS.get(harness, ("SessionStart", "UserPromptSubmit", "Stop", "PostToolUse"))
    return dict(zip(PROGRAMS, names, strict=True))[hook]


def payload(harness, hook, folder, session="one", **more):
    turn = str(uuid.uuid4())
    common = {"hook_event_name": event_name(harness, hook), "session_id": session}
    if harness == "cursor":
        own = {"conversation_id": session, "generation_id": turn, "cursor_version": "3.20.17"}
        return {**common, **own, "workspace_roots": [str(folder)], "transcript_path": None, **more}
    if harness in ("copilot", *WITH_PLUGIN):
        own = {"timestamp": turn} if harness == "copilot" else {"argument": harness}
        own |= (
            {"source": "new"}
            if hook == "start"
            else {"prompt_id": turn}
            if hook == "prompt" and "argument" in own
            else {}
        )
        return {**common, "cwd": str(folder), **own, **more}
    turn_key, file = {
        "claude-code": ("prompt_id", f"{session}.jsonl"),
        "devin": ("prompt_id", None),
        "codex": ("turn_id", f"rollout-2026-01-02T03-04-05-{session}.jsonl"),
        "gemini": ("timestamp", f"session-2026-01-02T03-04-{session}.jsonl"),
    }[harness]
    own = {"source": "startup"} if hook == "start" else {}
    if hook != "start" or harness == "gemini":
        own[turn_key] = turn
    if file:
        own |= {"cwd": str(folder), "transcript_path": os.path.expanduser(f"~/transcripts/{file}")}
    return {**common, **own, **more}


def deliver(hook, sent, *args, env=None, cwd=None, python=()):
    """Run a hook executable, hold it to what every harness needs, and give its answer."""
    if not args and isinstance(sent, dict) and "argument" in sent:  # A plugin always names its harness.
        args = [sent["argument"]]
    data = sent if isinstance(sent, bytes) else json.dumps(sent, ensure_ascii=False).encode()
    done = execute(PROGRAMS[hook], args, data, env, cwd or os.path.expanduser("~"), through=python)
    assert (done.returncode, done.stderr) == (0, b"")
    assert len(done.stdout) <= (18_000 if done.stdout.count(b'"additionalContext"') == 2 else 9000)
    return json.loads(done.stdout or "{}")


def fire(harness, hook, folder, session="one", **more):
    env = {"DEVIN_PROJECT_DIR": str(folder)} if harness == "devin" else {}
    return deliver(hook, payload(harness, hook, folder, session, **more), env=env)


def context(answer):
    """The text that the model reads, in any dialect."""
    return (
        answer.get("additional_context")
        or answer.get("context")
        or answer.get("hookSpecificOutput", {}).get("additionalContext", "")
    )


def wrapped(harness, hook, text):
    """The whole answer that gives the model this text."""
    if harness == "cursor":
        return {**({"continue": True} if hook == "prompt" else {}), "additional_context": text}
    if harness in WITH_PLUGIN:
        return {"context": text}
    nested = {"hookSpecificOutput": {"hookEventName": event_name(harness, hook), "additionalContext": text}}
    return {**nested, "additionalContext": text} if harness == "copilot" else nested


def take_message(answer):
    """The text that the person reads, taken out of the answer."""
    return answer.pop("systemMessage", "") or answer.pop("message", "")


_TOOLS = {  # to run, read and write
    "claude-code": ("Bash", "Read", "Write"),
    "devin": ("exec", "read", "write"),
    "cursor": ("Shell", "Read", "Write"),
    "gemini": ("run_shell_command", "read_file", "write_file"),
    "copilot": ("Bash", "Read", "Write"),
    **dict.fromkeys(WITH_PLUGIN, ("bash", "read", "write")),
}


def tool_call(harness, action, target):
    """The fields of a call that runs a command, or reads or writes a file."""
    if harness == "codex":
        patch = f"*** Begin Patch\n*** Update File: {target}\n@@\n-a\n+b\n*** End Patch\n"
        name = "apply_patch" if action == "write" else "Bash"
        arguments = {"command": {"run": target, "read": f"sed -n 1,200p '{target}'", "write": patch}[action]}
    else:
        name = _TOOLS[harness][("run", "read", "write").index(action)]
        key = {"copilot": "path", "opencode": "filePath", "pi": "path"}.get(harness, "file_path")
        arguments = {"command" if action == "run" else key: str(target)}
    call_id = {} if harness in ("devin", "gemini", "copilot") else {"tool_use_id": str(uuid.uuid4())}
    return {"tool_name": name, "tool_input": arguments, "tool_response": {}, **call_id}
