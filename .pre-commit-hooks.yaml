- id: stilltrue-audit
  name: stilltrue audit
  description: Fail if CLAUDE.md, AGENTS.md or a Cursor rule cites a file or a script that is gone.
  entry: stilltrue audit
  language: python
  # A note goes stale when some other file is deleted, so this runs on every commit.
  always_run: true
  pass_filenames: false
