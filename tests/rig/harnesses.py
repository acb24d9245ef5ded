"""Run a real harness against MockModel, in a throwaway home with a scrubbed environment."""

import json
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.rig.mock_model import MockModel, Tool

# Read at import, since each test replaces HOME and drops the other variables.
PREFIX = Path(os.environ.get("HARNESS_PREFIX", "~/.cache/harnesses")).expanduser()
REQUIRED = os.environ.get("STILLTRUE_REQUIRE_HARNESSES") == "1"
DUMMY_KEY = "dummy-key-for-loopback-mock"


def require(harness):
    """The harness's executable. Without one the test is skipped, or fails where harnesses are required."""
    program = PREFIX / harness / "node_modules" / ".bin" / harness
    if os.name == "nt" or not program.exists():
        stop = pytest.fail if REQUIRED else pytest.skip
        stop(f"the real {harness} is not installed under {PREFIX}; tests/rig/install.sh installs it")
    return program


class Box:
    """A fresh home and a fresh git project. Reuse one Box to resume a session."""

    def __init__(self, root, home="home"):
        self.root = Path(root).resolve()
        self.home, self.project, self.tmp = (self.root / name for name in (home, "project", "tmp"))
        for folder in (self.home, self.project, self.tmp):
            folder.mkdir(parents=True, exist_ok=True)
        tools = [os.path.dirname(found) for found in map(shutil.which, ("node", "git")) if found]
        self.env = {
            "PATH": os.pathsep.join(dict.fromkeys([*tools, "/usr/bin", "/bin"])),
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }
        subprocess.run(["git", "init", "-q"], cwd=self.project, env=self.env, check=True)

    def write(self, relative, content):
        target = self.root / relative
        target.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        target.write_text(text, encoding="utf-8")
        return target


@dataclass
class Result:
    requests: list[dict]  # bodies of the agent-loop requests that the model received
    returncode: int
    stdout: str
    stderr: str
    refused: list[str]  # outbound attempts that the refusing proxy stopped

    def saw(self, marker):
        return any(marker in text for request in self.requests for text in strings(request))


def strings(value):
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from strings(item)


def shell_step(harness, command):
    """A script step that makes the agent run `command` with its shell tool."""
    name, key = {
        "claude": ("Bash", "command"),
        "codex": ("exec_command", "cmd"),
        "gemini": ("run_shell_command", "command"),
    }.get(harness, ("bash", "command"))
    return Tool(
        name, {key: command, **({"description": "Run it"} if harness in ("copilot", "opencode") else {})}
    )


def mcp_step(harness, tool, arguments):
    """A script step that calls one of stilltrue's MCP tools."""
    if harness == "codex":
        return Tool(tool, arguments, "mcp__stilltrue")
    forms = {"gemini": "mcp_stilltrue_{}", "copilot": "stilltrue-{}", "opencode": "stilltrue_{}"}
    return Tool(forms.get(harness, "mcp__stilltrue__{}").format(tool), arguments)


def _aim_claude(box, mock):
    quiet = ("TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING")
    return [], {
        "ANTHROPIC_BASE_URL": mock.url,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **{f"DISABLE_{name}": "1" for name in quiet},
    }


def _aim_codex(box, mock):
    # Tagged lines at the top of config.toml, so that whatever an installer wrote survives.
    config = box.home / ".codex" / "config.toml"
    lines = config.read_text(encoding="utf-8").splitlines() if config.exists() else []
    ours = [
        'model = "mock-model"',
        'model_provider = "mock"',
        f'model_providers.mock = {{ name = "mock", base_url = "{mock.url}/v1", '
        'env_key = "MOCK_API_KEY", wire_api = "responses" }',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
    ]
    kept = [line for line in lines if not line.endswith("# rig")]
    box.write(config, "\n".join([f"{line} # rig" for line in ours] + kept) + "\n")
    flags = [word for feature in ("plugins", "apps", "daemon_auto_start") for word in ("--disable", feature)]
    return flags, {"MOCK_API_KEY": DUMMY_KEY}


def _aim_gemini(box, mock):
    # Merged into the user file (comment-free JSON only), so that keys an installer wrote survive.
    user = box.home / ".gemini" / "settings.json"
    settings = json.loads(user.read_bytes()) if user.exists() else {}
    settings.setdefault("security", {})["auth"] = {"selectedType": "gemini-api-key"}
    settings.update(
        general={"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        privacy={"usageStatisticsEnabled": False},
        telemetry={"enabled": False},
    )
    box.write(user, settings)
    env = {
        "GOOGLE_GEMINI_BASE_URL": mock.url,
        "GEMINI_API_KEY": DUMMY_KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",  # or it starts a second Node, with a larger heap
    }
    return ["-m", "gemini-2.5-flash"], env  # naming a model skips the routing request


def _aim_copilot(box, mock):
    # It unpacks itself into its cache, so all homes share one.
    cache, unpacked = box.home / ".cache" / "copilot", PREFIX / "copilot" / "unpacked"
    if not cache.exists():
        unpacked.mkdir(exist_ok=True)
        cache.parent.mkdir(exist_ok=True)
        cache.symlink_to(unpacked)
    return [], {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": mock.url,
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_MODEL": "claude-sonnet-4.5",
    }


def _aim_opencode(box, mock):
    options = {"baseURL": f"{mock.url}/v1", "apiKey": DUMMY_KEY}
    config = {
        "model": "mock/m",
        "small_model": "mock/m",
        "enabled_providers": ["mock"],
        "share": "disabled",
        "provider": {"mock": {"npm": "@ai-sdk/anthropic", "options": options, "models": {"m": {}}}},
    }
    quiet = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return [], {
        "PWD": str(box.project),
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        **{f"OPENCODE_DISABLE_{name}": "1" for name in quiet},
    }


def _aim_pi(box, mock):
    provider = {
        "baseUrl": mock.url,
        "api": "anthropic-messages",
        "apiKey": DUMMY_KEY,
        "models": [{"id": "m"}],
    }
    box.write(box.home / ".pi" / "agent" / "models.json", {"providers": {"mock": provider}})
    return ["--provider", "mock", "--model", "m"], {
        "PI_OFFLINE": "1",
        "PI_SKIP_VERSION_CHECK": "1",
        "PI_TELEMETRY": "0",
        "PATH": os.pathsep.join([str(PREFIX / "node22" / "bin"), box.env["PATH"]]),
    }


_AIMS = {
    "claude": _aim_claude,
    "codex": _aim_codex,
    "gemini": _aim_gemini,
    "copilot": _aim_copilot,
    "opencode": _aim_opencode,
    "pi": _aim_pi,
}


def launch_spec(harness, box, mock):
    """Base argv and the whole environment, with the model and every proxy on loopback."""
    program = require(harness)
    flags, own = _AIMS[harness](box, mock)
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), mock.proxy_url)
    return [str(program), *flags], {
        **box.env,
        **proxies,
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        **own,
    }


def run(harness, box, args, script=(), env=None, timeout=180, tokens=10):
    with MockModel(script, tokens) as mock:
        argv, base = launch_spec(harness, box, mock)
        child = subprocess.Popen(
            [*argv, *args],
            cwd=box.project,
            env={**base, **(env or {})},
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        try:
            out, err = child.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)  # only the group started above
            out, err = child.communicate()
        return Result(mock.requests, child.returncode, out, err, mock.refused)


def run_claude(box, prompt, script=(), *, resume=False, allow="Bash,Read", args=(), **options):
    flags = ["--permission-mode", "dontAsk", "--allowedTools", allow, *(["--continue"] if resume else [])]
    return run("claude", box, ["-p", prompt, *flags, *args], script, **options)


def run_codex(
    box, prompt, script=(), *, resume=False, vetted_hooks=True, sandbox="workspace-write", args=(), **options
):
    """Codex skips hooks that no person has reviewed; `vetted_hooks` passes its flag for automation."""
    flags = ["-s", sandbox, *(["--dangerously-bypass-hook-trust"] if vetted_hooks else []), *args]
    session = ["resume", "--last"] if resume else []
    return run("codex", box, ["exec", *flags, *session, prompt], script, **options)


def run_gemini(box, prompt, script=(), *, resume=False, args=(), **options):
    flags = ["--approval-mode", "yolo", *(["--resume", "latest"] if resume else [])]
    return run("gemini", box, ["-p", prompt, *flags, *args], script, **options)


def run_copilot(box, prompt, script=(), *, resume=False, args=(), **options):
    flags = ["--allow-all-tools", "--allow-all-paths", "--trust-folder", *(["--continue"] if resume else [])]
    return run("copilot", box, ["-p", prompt, *flags, *args], script, **options)


def run_opencode(box, prompt, script=(), *, resume=False, args=(), **options):
    return run(
        "opencode", box, ["run", *(["--continue"] if resume else []), *args, prompt], script, **options
    )


def run_pi(box, prompt, script=(), *, resume=False, args=(), **options):
    return run("pi", box, [*(["--continue"] if resume else []), *args, "-p", prompt], script, **options)


RUNNERS = {
    "claude": run_claude,
    "codex": run_codex,
    "gemini": run_gemini,
    "copilot": run_copilot,
    "opencode": run_opencode,
    "pi": run_pi,
}
