"""One spec per harness."""

from stilltrue_installers.specs.claude_code import ClaudeCodeSpec
from stilltrue_installers.specs.codex import CodexSpec
from stilltrue_installers.specs.copilot import CopilotSpec
from stilltrue_installers.specs.cursor import CursorSpec
from stilltrue_installers.specs.devin import DevinSpec
from stilltrue_installers.specs.gemini import GeminiSpec
from stilltrue_installers.specs.plugins import OpenCodeSpec, PiSpec

_ALL = (ClaudeCodeSpec, DevinSpec, CursorSpec, CodexSpec, GeminiSpec, CopilotSpec, OpenCodeSpec, PiSpec)
SPECS = {spec.name: spec for spec in _ALL}
