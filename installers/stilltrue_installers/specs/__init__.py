"""One spec per harness."""

from stilltrue_installers.specs import claude_code, codex, copilot, cursor, devin, gemini, opencode, pi

SPECS = {
    module.SPEC.name: module.SPEC
    for module in (claude_code, devin, cursor, codex, gemini, copilot, opencode, pi)
}
