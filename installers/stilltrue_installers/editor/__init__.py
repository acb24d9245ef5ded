"""Edits that leave every other character of a settings file as it was."""
