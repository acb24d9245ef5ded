"""Drives the real Claude Code, Codex and Gemini against a scripted model on loopback."""
