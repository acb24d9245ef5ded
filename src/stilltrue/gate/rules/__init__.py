"""The word lists and patterns of the screen and of conflict detection. No logic lives here."""
