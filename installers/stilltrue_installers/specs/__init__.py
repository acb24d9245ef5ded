"""One spec per harness."""

from stilltrue_installers.specs import claude_code, codex, cursor, devin, gemini

SPECS = {module.SPEC.name: module.SPEC for module in (claude_code, devin, cursor, codex, gemini)}
