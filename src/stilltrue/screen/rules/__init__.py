"""The screen's word lists and patterns. No logic lives here."""
