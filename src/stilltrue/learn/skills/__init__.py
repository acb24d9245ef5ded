"""Skills are procedures, not memories: they become SKILL.md drafts, and never enter the store."""
