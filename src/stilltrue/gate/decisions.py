"""What the person can decide about each kind of item in the review queue, and the key for each choice."""

# Release has a key of its own, so that holding down "approve" never lets a flagged text through.
KEYS: dict[str, dict[str, str]] = {
    "proposed": {"a": "approve", "e": "edit", "r": "reject", "p": "pin"},
    # An agent's request to retract or quarantine a note.
    "request": {"a": "approve", "r": "reject"},
    "quarantined": {"l": "release", "e": "edit", "r": "reject"},
    # A flagged line in one of the person's own files. It is edited there.
    "withheld": {"l": "release", "r": "reject"},
    "conflict": {"n": "newer", "o": "older", "b": "both"},
}
