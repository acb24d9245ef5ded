"""What only the person may do. Each spec spells these in its harness's own permission language."""

COMMANDS = ("approve", "review", "trust", "purge", "config set", "ui")
OPTIONS = (("quarantine", "--release"), ("extract", "--auto-approve"), ("mcp", "--allow-review"))
GLOBS = (*(f"{words} *" for words in COMMANDS), *(f"{verb} *{option}*" for verb, option in OPTIONS))
# For rule languages that match only the start of a command.
PREFIXES = (*COMMANDS, *(" ".join(pair) for pair in OPTIONS))
REASON = "Only the person may do this, in a terminal of their own."
