- id: stilltrue-audit
  name: stilltrue audit
  description: Fail if a line of AGENTS.md, CLAUDE.md, a rule or a skill is no longer true of the code.
  entry: stilltrue audit
  language: python
  # A note goes stale when some other file is deleted, so this runs on every commit.
  always_run: true
  pass_filenames: false
