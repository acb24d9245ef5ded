"""The page's names for things. A notice is looked up by key, so that an address cannot put words on the page."""

VERDICTS = {
    "verified": "Every check that ran passed",
    "stale": "A check failed, so agents get a warning",
    "unverifiable": "Nothing to check, or no check could run",
}
ORIGINS = {
    "user": "From you",
    "agent": "From an agent",
    "inferred": "Learnt from a session",
    "external": "Imported or synced",
}
NOTICES = {
    "active": "Saved.",
    "proposed": "Saved. It waits here for your approval.",
    "quarantined": "The screen flagged that text, so it is held here. No agent sees it unless you release it.",
    "pin": "Pinned. Agents get it at the start of every session.",
    "unpin": "Unpinned. Agents get it only when a prompt calls for it.",
    "retract": "Retracted. No import, sync or extraction will bring it back.",
    "restore": "Restored.",
    "add-check": "Check added.",
    "drop-check": "Check removed.",
    "follow-rename": "The note now names the new path.",
    "undo": "The dream is undone, and no later dream will redo it.",
}
# The review's tab for each kind of item.
TABS = {
    "proposed": "proposed",
    "request": "proposed",
    "quarantined": "quarantined",
    "withheld": "quarantined",
    "conflict": "conflicts",
}
# Choice: (its button, what is said afterwards)
CHOICES = {
    "approve": ("Approve", "Approved"),
    "edit": ("Edit", "Edited and approved"),
    "reject": ("Reject", "Rejected"),
    "pin": ("Pin", "Approved and pinned"),
    "release": ("Release", "Released"),
    "newer": ("Keep newer", "Kept the newer note of"),
    "older": ("Keep older", "Kept the older note of"),
    "both": ("Keep both", "Kept both notes of"),
}
# A check's result, and a source's audit: (the verdict whose look it takes, its words)
RESULTS = {
    "passed": ("verified", "Passed"),
    "failed": ("stale", "Failed"),
    "unrunnable": ("unverifiable", "Could not run"),
    "confirmed": ("verified", "The message says this"),
    "mismatch": ("stale", "The message does not say this"),
    "not-found": ("stale", "There is no such message"),
    "reworded": ("unverifiable", "The note was edited, and no longer matches the message"),
    "link": ("unverifiable", "A link, which is never followed"),
    "unavailable": ("unverifiable", "No transcript on this machine"),
}
DREAM_ACTIONS = {
    "merge": "Merged",
    "retire": "Retired",
    "move": "Regrouped",
    "relink": "Relinked",
    "propose": "Proposed",
    "reject": "Rejected",
}
