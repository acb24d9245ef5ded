"""One spec per harness."""

from stilltrue_installers.specs import claude_code, codex, copilot, cursor, devin, gemini
from stilltrue_installers.specs.plugins import OPENCODE, PI

_ALL = (claude_code.SPEC, devin.SPEC, cursor.SPEC, codex.SPEC, gemini.SPEC, copilot.SPEC, OPENCODE, PI)
SPECS = {spec.name: spec for spec in _ALL}
